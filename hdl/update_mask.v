// Says which cells of a frame take a tick, a word at a time in row-major order. A rising edge with `take` moves on.
//
// A cell takes it if its fixed noise, XORed with a byte each from its column's and its row's register, is below LEVEL.
// Each register is x^31 + x^28 + 1, and moves on eight bits when the frame has no more use for it.
module ${prefix}update_mask #(
    parameter LANES = ${lanes},
    parameter WORDS = ${words},
    parameter HEIGHT = ${height},
    parameter [8:0] LEVEL = ${level}
) (
    input wire clk,
    input wire take,
    output wire [LANES-1:0] mask
);
    localparam A = $clog2(WORDS * HEIGHT), X = $clog2(WORDS), Y = HEIGHT > 1 ? $clog2(HEIGHT) : 1;
    localparam [31:0] LAST_X = WORDS - 1, LAST_Y = HEIGHT - 1;

    function [30:0] advanced(input [30:0] history);
        advanced = {history[22:0], history[30:23] ^ history[27:20]};
    endfunction

    reg [8*LANES-1:0] noises[0:WORDS*HEIGHT-1];
    (* no_rw_check *) reg [31*LANES-1:0] columns[0:WORDS-1];
    (* no_rw_check *) reg [30:0] rows[0:(1<<Y)-1];

    reg [A-1:0] word;
    reg [X-1:0] x;
    reg [Y-1:0] y;
    initial {word, x, y} = 0;
    wire line_ends = x == LAST_X[X-1:0], is_last_line = y == LAST_Y[Y-1:0];
    wire [A-1:0] next_word = !take ? word : line_ends && is_last_line ? 0 : word + 1'b1;
    wire [X-1:0] next_x = !take ? x : line_ends ? 0 : x + 1'b1;
    wire [Y-1:0] next_y = !(take && line_ends) ? y : is_last_line ? 0 : y + 1'b1;

    reg [8*LANES-1:0] noise;
    reg [31*LANES-1:0] column;
    reg [30:0] row;
    wire [31*LANES-1:0] later_column;
    always @(posedge clk) begin
        {word, x, y} <= {next_word, next_x, next_y};
        noise <= noises[next_word];
        column <= columns[next_x];
        row <= rows[next_y];
        if (take && is_last_line) columns[x] <= later_column;
        if (take && line_ends) rows[y] <= advanced(row);
    end

    genvar i;
    generate
        for (i = 0; i < LANES; i = i + 1) begin : lane
            assign mask[i] = {1'b0, noise[8*i+:8] ^ column[31*i+:8] ^ row[7:0]} < LEVEL;
            assign later_column[31*i+:31] = advanced(column[31*i+:31]);
        end
    endgenerate

% for name, words in memories
% for word in words
    initial ${name}[${loop.index0}] = ${word};
% endfor
% endfor
endmodule
