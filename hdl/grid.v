// A register and a cell for every site: one tick a clock.
//
// On a rising edge, `shift` moves every cell one place earlier in row-major order, with `din` entering last;
// otherwise `step` takes one tick. `dout` is the first cell. The grid powers on in START.
`ifdef RESTART
// Only the first SCANNED channels shift. `restart` puts every channel back to START.
`endif
`ifdef LOADED_RULES
// `rule_shift` moves the cells' rule numbers in the same way, with `rule_in` entering last.
`endif
`ifdef MASK_PORT
// Only the cells whose bit of `mask` is 1 take a tick.
`endif
module grid #(
    parameter WIDTH = 4,
    parameter HEIGHT = 4,
    parameter CHANNELS = 1,
    parameter SCANNED = 1,
    parameter WRAP = 1,
`ifdef SHARES
    parameter SHARED = 1,
`endif
`ifdef HAS_RULES
    parameter RULE_BITS = 1,
    parameter [WIDTH*HEIGHT*RULE_BITS-1:0] ALLOCATION = 0,
`endif
`ifdef GENERATOR
    parameter [8:0] LEVEL = 256,
    parameter [WIDTH*HEIGHT*8-1:0] NOISE = 0,
    parameter [WIDTH*31-1:0] COLUMN_SEEDS = 0,
    parameter [HEIGHT*31-1:0] ROW_SEEDS = 0,
`endif
    parameter [WIDTH*HEIGHT*CHANNELS-1:0] START = 0
) (
    input wire clk,
    input wire step,
    input wire shift,
`ifdef RESTART
    input wire restart,
`endif
`ifdef LOADED_RULES
    input wire rule_shift,
    input wire [RULE_BITS-1:0] rule_in,
`endif
`ifdef MASK_PORT
    input wire [WIDTH*HEIGHT-1:0] mask,
`endif
    input wire [SCANNED-1:0] din,
    output wire [SCANNED-1:0] dout
);
    localparam CELLS = WIDTH * HEIGHT;

    // Entry CELLS stands for every site past a zero boundary.
    wire [CHANNELS-1:0] state[0:CELLS];
    wire [SCANNED-1:0] chain[0:CELLS];
    assign state[CELLS] = 0;
    assign chain[CELLS] = din;
    assign dout = chain[0];
`ifdef LOADED_RULES
    wire [RULE_BITS-1:0] rule_chain[0:CELLS];
    assign rule_chain[CELLS] = rule_in;
`endif
`ifdef SHARES
    // What each column of three cells gives to the three sites that see it. Entry CELLS is a column past a zero
    // boundary, whose shared values need not be 0.
    wire [SHARED-1:0] shared[0:CELLS];
    rule_column outside (.above(state[CELLS]), .here(state[CELLS]), .below(state[CELLS]), .shared(shared[CELLS]));
`endif

    genvar y, x;
    generate
`ifdef GENERATOR
        wire [7:0] column_byte[0:WIDTH-1];
        wire [7:0] row_byte[0:HEIGHT-1];
        for (x = 0; x < WIDTH; x = x + 1) begin : column_source
            byte_source #(.SEED(COLUMN_SEEDS[31*x+:31])) source (.clk(clk), .advance(step & !shift), .value(column_byte[x]));
        end
        for (y = 0; y < HEIGHT; y = y + 1) begin : row_source
            byte_source #(.SEED(ROW_SEEDS[31*y+:31])) source (.clk(clk), .advance(step & !shift), .value(row_byte[y]));
        end
`endif
        for (y = 0; y < HEIGHT; y = y + 1) begin : row
            localparam UP = y > 0 ? (y - 1) * WIDTH : WRAP != 0 ? CELLS - WIDTH : CELLS, HERE = y * WIDTH;
            localparam DOWN = y < HEIGHT - 1 ? HERE + WIDTH : WRAP != 0 ? 0 : CELLS;
            for (x = 0; x < WIDTH; x = x + 1) begin : site
                localparam LEFT = x > 0 ? x - 1 : WRAP != 0 ? WIDTH - 1 : CELLS;
                localparam RIGHT = x < WIDTH - 1 ? x + 1 : WRAP != 0 ? 0 : CELLS;
                localparam P0 = UP + LEFT < CELLS ? UP + LEFT : CELLS, P1 = UP + x < CELLS ? UP + x : CELLS;
                localparam P2 = UP + RIGHT < CELLS ? UP + RIGHT : CELLS, P3 = HERE + LEFT < CELLS ? HERE + LEFT : CELLS;
                localparam P4 = HERE + x, P5 = HERE + RIGHT < CELLS ? HERE + RIGHT : CELLS;
                localparam P6 = DOWN + LEFT < CELLS ? DOWN + LEFT : CELLS, P7 = DOWN + x < CELLS ? DOWN + x : CELLS;
                localparam P8 = DOWN + RIGHT < CELLS ? DOWN + RIGHT : CELLS;

                reg [CHANNELS-1:0] value = START[CHANNELS*P4+:CHANNELS];
                wire [CHANNELS-1:0] next;
                assign state[P4] = value;
                assign chain[P4] = value[SCANNED-1:0];
`ifdef LOADED_RULES
                reg [RULE_BITS-1:0] rule = ALLOCATION[RULE_BITS*P4+:RULE_BITS];
                assign rule_chain[P4] = rule;
                always @(posedge clk) if (rule_shift) rule <= rule_chain[P4+1];
`endif
`ifdef SHARES
                rule_column column (.above(state[P1]), .here(state[P4]), .below(state[P7]), .shared(shared[P4]));
`endif
`ifdef FIXED_RULES
                rule_cell #(.RULE(ALLOCATION[RULE_BITS*P4+:RULE_BITS])) update (
`else
                rule_cell update (
`endif
                    .p0(state[P0]), .p1(state[P1]), .p2(state[P2]),
                    .p3(state[P3]), .p4(state[P4]), .p5(state[P5]),
                    .p6(state[P6]), .p7(state[P7]), .p8(state[P8]),
`ifdef SHARES
                    .left(shared[P3]), .middle(shared[P4]), .right(shared[P5]),
`endif
`ifdef LOADED_RULES
                    .rule(rule),
`endif
                    .next(next)
                );

                always @(posedge clk)
`ifdef RESTART
                    if (restart) value <= START[CHANNELS*P4+:CHANNELS]; else
`endif
                    if (shift) value[SCANNED-1:0] <= chain[P4+1];
`ifdef GENERATOR
                    else if (step && {1'b0, NOISE[8*P4+:8] ^ column_byte[x] ^ row_byte[y]} < LEVEL) value <= next;
`elsif MASK_PORT
                    else if (step && mask[P4]) value <= next;
`else
                    else if (step) value <= next;
`endif
            end
        end
    endgenerate
endmodule
