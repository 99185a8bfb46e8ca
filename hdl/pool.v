// Makes one cell of each square of BLOCK × BLOCK cells of a frame: the OR of every STRIDE-th, along each side.
// Cells that fill no square are dropped. Ports follow valid/ready rules.
module ${prefix}pool #(
    parameter CHANNELS = 1,
    parameter WIDTH = 2,
    parameter HEIGHT = 2,
    parameter BLOCK = 2,
    parameter STRIDE = 1
) (
    input wire clk,
    input wire reset,
    input wire in_valid,
    output wire in_ready,
    input wire [CHANNELS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output reg [CHANNELS-1:0] out_data
);
    localparam SQUARES = WIDTH / BLOCK;
    localparam X_BITS = $clog2(WIDTH), Y_BITS = $clog2(HEIGHT);
    localparam [31:0] LAST_X = WIDTH - 1, LAST_Y = HEIGHT - 1;
    localparam [BLOCK-1:0] FIRST = 1;

    // The place in the frame, and one-hot in the square.
    reg [X_BITS-1:0] x;
    reg [Y_BITS-1:0] y;
    reg [BLOCK-1:0] column, row;
    initial {x, y, column, row, out_valid} = {{X_BITS + Y_BITS{1'b0}}, FIRST, FIRST, 1'b0};
    assign in_ready = !out_valid || out_ready;
    wire take = in_valid && in_ready;
    wire ends_line = x == LAST_X[X_BITS-1:0], ends_frame = y == LAST_Y[Y_BITS-1:0];

    always @(posedge clk) begin
        if (out_ready) out_valid <= 0;
        if (take) begin
            x <= ends_line ? 0 : x + 1'b1;
            column <= ends_line || column[BLOCK-1] ? FIRST : column << 1;
            if (ends_line) y <= ends_frame ? 0 : y + 1'b1;
            if (ends_line) row <= ends_frame || row[BLOCK-1] ? FIRST : row << 1;
            if (column[BLOCK-1] && row[BLOCK-1]) out_valid <= 1;
        end
        if (reset) {x, y, column, row, out_valid} <= {{X_BITS + Y_BITS{1'b0}}, FIRST, FIRST, 1'b0};
    end

    wire [BLOCK-1:0] sites;
    wire counts = |(column & sites) && |(row & sites);
    genvar place;
    generate
        for (place = 0; place < BLOCK; place = place + 1) begin : site
            assign sites[place] = place % STRIDE == STRIDE / 2;
        end
        if (BLOCK == STRIDE) begin : pick
            always @(posedge clk) if (take && counts) out_data <= in_data;
        end else begin : gather
            // What the lines above left in each square, the next square's in the lowest bits.
            reg [SQUARES*CHANNELS-1:0] above;
            wire [CHANNELS-1:0] earlier = !column[0] ? out_data : row[0] ? 0 : above[CHANNELS-1:0];
            wire [CHANNELS-1:0] any = earlier | (counts ? in_data : 0);
            wire [(SQUARES+1)*CHANNELS-1:0] turned = {any, above};
            wire [CHANNELS-1:0] unused = turned[CHANNELS-1:0];
            always @(posedge clk) begin
                if (take) out_data <= any;
                if (take && column[BLOCK-1]) above <= turned[(SQUARES+1)*CHANNELS-1:CHANNELS];
            end
        end
    endgenerate
endmodule
