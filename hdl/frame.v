// A grid in block RAM, stepped by passing it through the stream.
//
// While `ready` is 1, a rising edge with `shift` replaces the word at the cursor, `dout`, by `din` and moves on in
// row-major order; one with `step` takes TICKS ticks. A word is LANES cells. Shift whole frames between steps.
% if generator
// Only the cells that the generator picks take a tick.
% endif
% if start_file
// It powers on in START_FILE, which a simulator looks for in the folder where it runs.
% endif
module ${prefix}frame #(
    parameter CHANNELS = ${channels},
    parameter LANES = ${lanes},
    parameter TICKS = ${ticks},
    parameter WORDS = ${words},
    parameter HEIGHT = ${height},
    parameter WRAP = ${wrap},
% if start_file
    parameter START_FILE = "${start_file}"
% else
    parameter [WORDS*HEIGHT*LANES*CHANNELS-1:0] START = ${start}
% endif
) (
    input wire clk,
    input wire step,
    input wire shift,
    input wire [LANES*CHANNELS-1:0] din,
    output reg [LANES*CHANNELS-1:0] dout,
    output wire ready
);
    localparam BITS = LANES * CHANNELS, TOTAL = WORDS * HEIGHT;
    // A grid that wraps is sent with a margin from its far sides, as wide as TICKS ticks can see.
    localparam SIDE = WRAP != 0 ? (${window.reach_x} * TICKS + LANES - 1) / LANES : 0, TOP = WRAP != 0 ? ${window.reach_y} * TICKS : 0;
    localparam SENT_WORDS = WORDS + 2 * SIDE, SENT_LINES = HEIGHT + 2 * TOP;
    localparam A = $clog2(TOTAL), X = $clog2(SENT_WORDS + 1), Y = $clog2(SENT_LINES + 1);
    localparam [31:0] LAST = TOTAL - 1, LINE = WORDS, LAST_WORD = WORDS - 1, LAST_LINE = TOTAL - WORDS;
    localparam [31:0] FIRST_WORD = (WORDS - SIDE % WORDS) % WORDS, FIRST_LINE = (HEIGHT - TOP % HEIGHT) % HEIGHT * WORDS;
    localparam [31:0] END_X = SENT_WORDS - 1, END_Y = SENT_LINES - 1, LEFT = SIDE, UPPER = TOP, LINES = HEIGHT;

    // Two frames, interleaved: a step reads bank `bank` and writes the other.
    (* no_rw_check *) reg [BITS-1:0] memory[0:2*TOTAL-1];
% if start_file
    initial $readmemh(START_FILE, memory);
% else
    // In short blocks, as tools limit the turns of a loop, and their time grows with the square of a block's length.
    localparam BLOCK = 128;
    genvar b;
    generate
        for (b = 0; b * BLOCK < TOTAL; b = b + 1) begin : power_on
            localparam LENGTH = TOTAL - b * BLOCK < BLOCK ? TOTAL - b * BLOCK : BLOCK;
            localparam [LENGTH*BITS-1:0] CELLS = START[BLOCK*BITS*b+:LENGTH*BITS];
            integer i;
            initial for (i = 0; i < LENGTH; i = i + 1) memory[2*(BLOCK*b+i)] = CELLS[BITS*i+:BITS];
        end
    endgenerate
% endif

    // An iCE40's block RAM reads 0 for about 36 clocks after configuration, so the frame waits for 64.
    reg [6:0] age;
    initial age = 0;
    always @(posedge clk) if (!age[6]) age <= age + 1'b1;

    reg bank, stepping, sending, valid, settled;
    reg [A-1:0] cursor, word, line;
    reg [X-1:0] sent_x, kept_x;
    reg [Y-1:0] sent_y, kept_y;
    initial {bank, stepping, sending, valid, settled, cursor, word, line, sent_x, kept_x, sent_y, kept_y} = 0;
    wire accepted, arrived, line_ends;
    wire [BITS-1:0] result;
% if generator
    wire [BITS-1:0] former, next;
% endif
    ${prefix}stream #(.CHANNELS(CHANNELS), .LANES(LANES), .TICKS(TICKS), .WORDS(SENT_WORDS), .HEIGHT(SENT_LINES)) ticks (
        .clk(clk), .reset(1'b0), .s_axis_tvalid(valid), .s_axis_tready(accepted), .s_axis_tdata(dout),
        .m_axis_tvalid(arrived), .m_axis_tready(1'b1), .m_axis_tdata(${"{former, next}" if generator else "result"}), .m_axis_tlast(line_ends)
    );

    // Left of or above the frame, the difference wraps round to more than the frame has.
    wire [X-1:0] inner_x = kept_x - LEFT[X-1:0];
    wire [Y-1:0] inner_y = kept_y - UPPER[Y-1:0];
    wire keep = arrived && inner_x < LINE[X-1:0] && inner_y < LINES[Y-1:0];
    wire fetch = !valid || accepted, write = keep || (ready && shift);
    assign ready = settled;
% if generator

    wire [LANES-1:0] mask;
    ${prefix}update_mask #(.LANES(LANES), .WORDS(WORDS), .HEIGHT(HEIGHT)) updates (.clk(clk), .take(keep), .mask(mask));
    genvar x;
    generate
        for (x = 0; x < LANES; x = x + 1) begin : lane
            assign result[CHANNELS*x+:CHANNELS] = mask[x] ? next[CHANNELS*x+:CHANNELS] : former[CHANNELS*x+:CHANNELS];
        end
    endgenerate
% endif

    always @(posedge clk) begin
        if (fetch) dout <= memory[{sending ? line + word : cursor, bank}];
        if (write) memory[{cursor, bank ^ stepping}] <= stepping ? result : din;
        if (write) cursor <= cursor == LAST[A-1:0] ? 0 : cursor + 1'b1;
        settled <= age[6] && !stepping && !(ready && (shift || step));
        if (ready && step && !shift) {stepping, sending, word, line} <= {2'b11, FIRST_WORD[A-1:0], FIRST_LINE[A-1:0]};

        if (fetch) valid <= sending;
        if (fetch && sending) begin
            word <= word == LAST_WORD[A-1:0] ? 0 : word + 1'b1;
            sent_x <= sent_x + 1'b1;
            if (sent_x == END_X[X-1:0]) begin
                {sent_x, word} <= {{X{1'b0}}, FIRST_WORD[A-1:0]};
                line <= line == LAST_LINE[A-1:0] ? 0 : line + LINE[A-1:0];
                sent_y <= sent_y + 1'b1;
                if (sent_y == END_Y[Y-1:0]) {sent_y, sending} <= 0;
            end
        end

        if (arrived) kept_x <= line_ends ? 0 : kept_x + 1'b1;
        if (arrived && line_ends) begin
            kept_y <= kept_y + 1'b1;
            if (kept_y == END_Y[Y-1:0]) {kept_y, stepping, bank} <= {{Y{1'b0}}, 1'b0, !bank};
        end
    end
endmodule
