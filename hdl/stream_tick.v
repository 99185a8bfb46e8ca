// One tick of a stream with a zero boundary. It moves one word of LANES cells whenever `advance` is 1, and its
// output is UP lines and AHEAD + 2 words behind its input. `real_*` marks lines of a frame, `last_*` a line's last word.
module ${prefix}stream_tick #(
% if shared > 0
    parameter SHARED = ${shared},
% endif
    parameter CHANNELS = ${channels},
    parameter LANES = ${lanes},
    parameter WORDS = ${words}
) (
    input wire clk,
    input wire reset,
    input wire advance,
    input wire [$clog2(WORDS)-1:0] write_address,
    input wire [$clog2(WORDS)-1:0] read_address,
    input wire [LANES*CHANNELS-1:0] data_in,
    input wire real_in,
    input wire last_in,
    output reg [LANES*CHANNELS-1:0] data_out,
% if generator
    output reg [LANES*CHANNELS-1:0] former,
% endif
    output wire real_out,
    output wire last_out
);
    localparam BITS = LANES * CHANNELS;
    // The window reaches UP lines up and down, and SIDE cells to each side, which lie in AHEAD words.
    localparam UP = ${window.reach_y}, SIDE = ${window.reach_x}, AHEAD = (SIDE + LANES - 1) / LANES;

    // A word of each row of the window, the lowest row in the lowest bits, and whether each is of a frame.
    wire [(2*UP+1)*BITS-1:0] arriving;
    wire [2*UP:0] arriving_real;
% if window.reach_y > 0
    // The lines before the input. The read address is one ahead of the write address.
    (* no_rw_check *) reg [2*UP*BITS-1:0] lines[0:WORDS-1];
    reg [2*UP*BITS-1:0] stored;
    reg [2*UP-1:0] stored_real;
    initial stored_real = 0;
    assign {arriving, arriving_real} = {stored, data_in, stored_real, real_in};
    always @(posedge clk) begin
        if (advance) begin
            lines[write_address] <= arriving[2*UP*BITS-1:0];
            stored <= lines[read_address];
        end
        if (reset) stored_real <= 0;
        else if (advance && last_in) stored_real <= arriving_real[2*UP-1:0];
    end
% else
    assign {arriving, arriving_real} = {data_in, real_in};
    wire [2*$clog2(WORDS)-1:0] unused = {write_address, read_address};
% endif

    // For the words ahead, the newest first; then for the current word, and for the output.
    reg [AHEAD+1:0] reals, lasts;
    initial {reals, lasts} = 0;
    assign real_out = reals[AHEAD+1];
    assign last_out = lasts[AHEAD+1];
    always @(posedge clk)
        if (reset) {reals, lasts} <= 0;
        else if (advance) {reals, lasts} <= {reals[AHEAD:0], arriving_real[UP], lasts[AHEAD:0], last_in};

    // Each row of the window from the top, with SIDE more cells at either end.
    wire [BITS+2*SIDE*CHANNELS-1:0] window[0:2*UP];
    wire [BITS-1:0] next;
    always @(posedge clk) if (advance) data_out <= next;
% if generator
    always @(posedge clk) if (advance) former <= window[UP][SIDE*CHANNELS+:BITS];
% endif

    genvar y, x;
    generate
        for (y = 0; y <= 2 * UP; y = y + 1) begin : row
            // The current word in the lowest bits, and then those ahead.
            reg [(AHEAD+1)*BITS-1:0] words;
            reg [SIDE*CHANNELS-1:0] behind;
            initial {words, behind} = 0;
            assign window[y][BITS+SIDE*CHANNELS-1:0] = {words[BITS-1:0], behind};
            for (x = 0; x < SIDE; x = x + 1) begin : right
                assign window[y][CHANNELS*(SIDE+LANES+x)+:CHANNELS] = |lasts[AHEAD:AHEAD-x/LANES] ? 0 : words[BITS+CHANNELS*x+:CHANNELS];
            end
            // What the middle row makes counts only where that is of a frame.
            wire [BITS-1:0] word = y == UP || arriving_real[2*UP-y] ? arriving[BITS*(2*UP-y)+:BITS] : 0;
            always @(posedge clk)
                if (advance) begin
                    words <= {word, words[(AHEAD+1)*BITS-1:BITS]};
                    behind <= lasts[AHEAD] || !reals[AHEAD] ? 0 : window[y][BITS+:SIDE*CHANNELS];
                end
        end
% if shared > 0
        wire [SHARED-1:0] shared[0:LANES+2*SIDE-1];
        for (x = 0; x < LANES + 2 * SIDE; x = x + 1) begin : column
            ${prefix}rule_column share (
% for row in window.rows
                .${row}(window[${loop.index0}][CHANNELS*x+:CHANNELS]),
% endfor
                .shared(shared[x])
            );
        end
% endif
        for (x = 0; x < LANES; x = x + 1) begin : lane
            ${prefix}rule_cell update (
% for position in positions
                .p${position}(window[${position // window.width}][CHANNELS*(x+${position % window.width})+:CHANNELS]),
% endfor
% for column in window.columns if shared > 0
                .${column}(shared[x+${loop.index0}]),
% endfor
                .next(next[CHANNELS*x+:CHANNELS])
            );
        end
    endgenerate
endmodule
