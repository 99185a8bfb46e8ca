// Written by gatefold.
`default_nettype none
// A register and a cell for every site: one tick a clock.
//
// On a rising edge, `shift` moves every cell one place earlier in row-major order, with `din` entering last;
// otherwise `step` takes one tick. `dout` is the first cell. The grid powers on in START.
module grid #(
    parameter WIDTH = 3,
    parameter HEIGHT = 1,
    parameter CHANNELS = 1,
    parameter SCANNED = 1,
    parameter WRAP = 1,
    parameter [WIDTH*HEIGHT*CHANNELS-1:0] START = 0
) (
    input wire clk,
    input wire step,
    input wire shift,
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

    genvar y, x;
    generate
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
                rule_cell update (
                    .p0(state[P0]), .p1(state[P1]), .p2(state[P2]),
                    .p3(state[P3]), .p4(state[P4]), .p5(state[P5]),
                    .p6(state[P6]), .p7(state[P7]), .p8(state[P8]),
                    .next(next)
                );

                always @(posedge clk)
                    if (shift) value[SCANNED-1:0] <= chain[P4+1];
                    else if (step) value <= next;
            end
        end
    endgenerate
endmodule
`default_nettype wire
