// TICKS ticks with a zero boundary on frames that pass through AXI4-Stream ports.
//
// A frame is HEIGHT lines of WORDS words, each of LANES cells with the leftmost in the lowest bits.
% if filter
// A cell is the number of its state: of the input on the way in, and of the answer on the way out.
% endif
// `m_axis_tlast` marks the end of a line. After each frame the input pauses while the pipeline drains.
// While `reset` is 1 no word is taken or offered. A rising edge with it drops the frame under way, and the next word
// starts a new one. It is not needed at power-on, except on an iCE40, whose block RAM needs it held for 64 clocks.
% if generator
// Above each word of the result is the word that it was, for the cells that skip the tick.
% endif
% set both = "2*" if generator else ""
% set cell_bits = "STATE_BITS" if filter else "CHANNELS"
module ${prefix}stream #(
    parameter CHANNELS = ${channels},
% if filter
    parameter STATE_BITS = ${filter.state_bits},
% endif
    parameter LANES = ${lanes},
    parameter TICKS = ${ticks},
    parameter WORDS = ${words},
    parameter HEIGHT = ${height}
) (
    input wire clk,
    input wire reset,
    input wire s_axis_tvalid,
    output wire s_axis_tready,
    input wire [LANES*${cell_bits}-1:0] s_axis_tdata,
    output wire m_axis_tvalid,
    input wire m_axis_tready,
    output wire [${both}LANES*${cell_bits}-1:0] m_axis_tdata,
    output wire m_axis_tlast
);
    localparam BITS = LANES * ${cell_bits};
    // Each tick delays the stream by some lines and some words.
    localparam LINES = HEIGHT + ${window.reach_y} * TICKS + (${words_behind} * TICKS + WORDS - 1) / WORDS;
    localparam WORD_BITS = $clog2(WORDS), LINE_BITS = $clog2(LINES);
    localparam [31:0] PENULTIMATE_WORD = WORDS - 2, LAST_REAL_LINE = HEIGHT - 1, LAST_LINE = LINES - 1;

    // The whole pipeline moves one clock after a word is taken, so the queue keeps room for words on their way.
    (* ram_style = "logic" *) reg [${both}BITS:0] queue[0:3];
    reg [1:0] head, tail;
    reg [3:0] filled;
    initial {head, tail, filled} = 0;
    wire room = !filled[1];

    reg [WORD_BITS-1:0] word, write_address;
    reg [LINE_BITS-1:0] line;
    reg draining, line_ends, advance, taken_real, taken_last;
    reg [BITS-1:0] taken;
    initial {word, write_address, line, draining, line_ends, advance, taken_real, taken_last, taken} = 0;
    wire take = room && (draining || s_axis_tvalid);
    assign s_axis_tready = room && !draining && !reset;

    always @(posedge clk) begin
        {taken, taken_real, taken_last, write_address} <= {s_axis_tdata, !draining, line_ends, word};
        advance <= take && !reset;
        if (reset) {word, line, draining, line_ends} <= 0;
        else if (take) begin
            word <= line_ends ? 0 : word + 1'b1;
            line_ends <= word == PENULTIMATE_WORD[WORD_BITS-1:0];
            if (line_ends) begin
                line <= line == LAST_LINE[LINE_BITS-1:0] ? 0 : line + 1'b1;
                if (line == LAST_REAL_LINE[LINE_BITS-1:0]) draining <= 1;
                if (line == LAST_LINE[LINE_BITS-1:0]) draining <= 0;
            end
        end
    end

    wire [LANES*CHANNELS-1:0] data[0:TICKS];
    wire [${both}BITS-1:0] result;
    wire [TICKS:0] reals, lasts;
    assign {reals[0], lasts[0]} = {taken_real, taken_last};
% if filter
    // The channels that each state starts with, and the state that each code of the first channels stands for.
    localparam CODE_BITS = ${filter.code_bits};
    localparam [(CHANNELS<<STATE_BITS)-1:0] STARTS = ${filter.starts};
    localparam [(STATE_BITS<<CODE_BITS)-1:0] ANSWERS = ${filter.answers};
    wire [LANES*CHANNELS-1:0] started;
    wire [LANES*CHANNELS-1:0] ended = data[TICKS], unused_hidden = ended;
    assign data[0] = started;
% elif generator
    wire [BITS-1:0] former;
    assign {data[0], result} = {taken, former, data[TICKS]};
% else
    assign {data[0], result} = {taken, data[TICKS]};
% endif
    genvar t;
    generate
% if filter
        for (t = 0; t < LANES; t = t + 1) begin : lane
            assign started[CHANNELS*t+:CHANNELS] = STARTS[CHANNELS*taken[STATE_BITS*t+:STATE_BITS]+:CHANNELS];
            assign result[STATE_BITS*t+:STATE_BITS] = ANSWERS[STATE_BITS*ended[CHANNELS*t+:CODE_BITS]+:STATE_BITS];
        end
% endif
        for (t = 0; t < TICKS; t = t + 1) begin : tick
            ${prefix}stream_tick #(.CHANNELS(CHANNELS), .LANES(LANES), .WORDS(WORDS)) stage (
                .clk(clk), .reset(reset), .advance(advance), .write_address(write_address), .read_address(word),
                .data_in(data[t]), .real_in(reals[t]), .last_in(lasts[t]),
% if generator
                .former(former),
% endif
                .data_out(data[t+1]), .real_out(reals[t+1]), .last_out(lasts[t+1])
            );
        end
    endgenerate

    wire push = advance && reals[TICKS], pop = m_axis_tvalid && m_axis_tready;
    assign m_axis_tvalid = filled[0] && !reset;
    assign {m_axis_tlast, m_axis_tdata} = queue[head];
    always @(posedge clk) begin
        // The tail is never in use, so it can be written whether or not the word counts.
        queue[tail] <= {lasts[TICKS], result};
        if (reset) {head, tail, filled} <= 0;
        else begin
            if (push) tail <= tail + 1'b1;
            if (pop) head <= head + 1'b1;
            if (push != pop) filled <= push ? {filled[2:0], 1'b1} : filled >> 1;
        end
    end
endmodule
