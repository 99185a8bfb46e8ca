// Written by gatefold.
`default_nettype none
// A cell's next state. p0 to p8 are its 3x3 window in reading order, and bit c of each is channel c.
module rule_cell (
    input wire [0:0] p0, p1, p2, p3, p4, p5, p6, p7, p8,
    output wire [0:0] next
);
    wire [8:0] unused = {p0, p1, p2, p3, p4, p5, p6, p7, p8};
    wire t0 = ~p3[0] ^ (~p4[0] & ~p5[0]);
    assign next[0] = t0;
endmodule
`default_nettype wire
