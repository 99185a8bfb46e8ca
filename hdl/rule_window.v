// One whole cell: its next state from its 3x3 window. Position 3 * (dy + 1) + (dx + 1) is p0 to p8, with y growing
// downwards, so p4 is the cell itself. Bit c of each port is channel c.
module rule_window #(
`ifdef SHARES
    parameter SHARED = 1,
`endif
`ifdef LOADED_RULES
    parameter RULE_BITS = 1,
`endif
    parameter CHANNELS = 1
) (
    input wire [CHANNELS-1:0] p0, p1, p2, p3, p4, p5, p6, p7, p8,
`ifdef LOADED_RULES
    input wire [RULE_BITS-1:0] rule,
`endif
    output wire [CHANNELS-1:0] next
);
`ifdef SHARES
    wire [SHARED-1:0] left, middle, right;
    rule_column left_column (.above(p0), .here(p3), .below(p6), .shared(left));
    rule_column middle_column (.above(p1), .here(p4), .below(p7), .shared(middle));
    rule_column right_column (.above(p2), .here(p5), .below(p8), .shared(right));
`endif
    rule_cell update (
        .p0(p0), .p1(p1), .p2(p2), .p3(p3), .p4(p4), .p5(p5), .p6(p6), .p7(p7), .p8(p8),
`ifdef SHARES
        .left(left), .middle(middle), .right(right),
`endif
`ifdef LOADED_RULES
        .rule(rule),
`endif
        .next(next)
    );
endmodule
