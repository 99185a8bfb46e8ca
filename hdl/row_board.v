// The top of a board: the classifier behind a serial link. Numbers travel lowest byte first.
//
//   "I"               answers "G", 2, ROW_BYTES in two bytes, and the model's fingerprint in four
//   "C" and in_data   answers with out_class in ANSWER_BYTES bytes
//
% if row_words > 1
// An image is a word of in_data for each of its ${row_words} pixels, in whole bytes each.
// The model pauses for ${pause} clocks after an image, so CLOCKS_PER_BIT must be above a twentieth of that.
% endif
// The next "C" need not wait for the answer. A row that pauses for 2^PATIENCE clocks is given up.
module ${prefix}board #(
    parameter CLOCKS_PER_BIT = 104,
    parameter PATIENCE = 23
) (
    input wire clk,
    input wire rx,
    output wire tx
);
    localparam WORD_BITS = ${word_bits}, WORDS = ${row_words}, ANSWER_BITS = ${class_bits};
    localparam [31:0] WORD_BYTES = (WORD_BITS + 7) / 8, ROW_BYTES = WORDS * WORD_BYTES, ANSWER_BYTES = (ANSWER_BITS + 7) / 8;
    localparam [31:0] LAST_WORD_BYTE = WORD_BYTES - 1, LAST_ANSWER_BYTE = ANSWER_BYTES - 1;
    localparam INDEX_BITS = $clog2(WORD_BYTES + 1);
    localparam [63:0] ABOUT = {32'h${fingerprint}, ROW_BYTES[15:0], 8'd2, "G"};

    reg loading, informing, in_valid;
    reg [INDEX_BITS-1:0] index;
    reg [2:0] sent;
    reg [PATIENCE:0] silence;
    initial {loading, informing, in_valid, index, sent, silence} = 0;

    wire received, idle, in_ready, out_valid;
    wire [7:0] byte_in;
    wire [8*WORD_BYTES:0] word;
    wire [16:0] answer;
    wire [${data_bits - 1}:0] unused_scores;
    wire unused = &{word[8*WORD_BYTES:WORD_BITS], answer[16]};
    assign word[8*WORD_BYTES] = 0;
    assign answer[16:ANSWER_BITS] = 0;
    wire is_last_byte = sent == (informing ? 3'd7 : LAST_ANSWER_BYTE[2:0]);

    wire ends_word = loading && received && index == LAST_WORD_BYTE[INDEX_BITS-1:0];
    wire gives_up = loading && !received && silence[PATIENCE];
% if row_words > 1
    localparam COUNT_BITS = $clog2(WORDS);
    localparam [31:0] LAST_WORD = WORDS - 1;
    reg [COUNT_BITS-1:0] count;
    initial count = 0;
    always @(posedge clk) if (!loading) count <= 0; else if (ends_word) count <= count + 1'b1;
    wire ends_row = count == LAST_WORD[COUNT_BITS-1:0];
    // The model has taken a part of the image that is given up.
    wire reset = gives_up;
% else
    wire ends_row = 1, reset = 0;
% endif

    ${prefix}uart #(.CLOCKS_PER_BIT(CLOCKS_PER_BIT)) link (
        .clk(clk), .rx(rx), .tx(tx), .received(received), .byte_in(byte_in), .idle(idle),
        .send(informing || out_valid),
        .byte_out(informing ? ABOUT[8*sent+:8] : sent[0] ? answer[15:8] : answer[7:0])
    );
    ${prefix}classifier model (
        .clk(clk), .reset(reset), .in_valid(in_valid), .in_ready(in_ready), .in_data(word[WORD_BITS-1:0]),
        .out_data(unused_scores), .out_class(answer[ANSWER_BITS-1:0]),
        .out_valid(out_valid), .out_ready(idle && is_last_byte && !informing)
    );

    // Each byte has its own register, so that synthesis removes the bits that the model leaves unread.
    genvar place;
    generate
        for (place = 0; place < WORD_BYTES; place = place + 1) begin : bytes
            localparam [31:0] PLACE = place;
            reg [7:0] stored;
            initial stored = 0;
            always @(posedge clk) if (received && loading && index == PLACE[INDEX_BITS-1:0]) stored <= byte_in;
            assign word[8*place+:8] = stored;
        end
    endgenerate

    always @(posedge clk) begin
        if (received) silence <= 0;
        else if (!silence[PATIENCE]) silence <= silence + 1'b1;
        if (in_ready) in_valid <= 0;
        if (idle && (informing || out_valid)) begin
            sent <= is_last_byte ? 3'd0 : sent + 1'b1;
            if (is_last_byte) informing <= 0;
        end

        if (!loading) begin
            index <= 0;
            loading <= received && byte_in == "C";
            if (received && byte_in == "I") informing <= 1;
        end else if (received) begin
            index <= ends_word ? 0 : index + 1'b1;
            if (ends_word) {loading, in_valid} <= {!ends_row, 1'b1};
        end else if (gives_up) loading <= 0;
    end
endmodule
