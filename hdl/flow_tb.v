// Checks a design with valid and ready ports against the trained model, with random stalls on both sides.
// Prints PASS or FAIL.
module ${prefix}${top}_tb;
    parameter INPUT_BITS = ${input_bits};
    parameter OUTPUT_BITS = ${output_bits};
    parameter VECTORS = ${vectors};
    parameter PATIENCE = ${patience};

    // The words in which a vector's input goes in.
    localparam WORDS = ${row_words}, WORD_BITS = INPUT_BITS / WORDS;
    localparam STALE_WORDS = 7 + WORDS * 3 / 4;

    reg [INPUT_BITS-1:0] given[0:VECTORS-1];
    reg [WORD_BITS-1:0] in = 0;
    reg [OUTPUT_BITS-1:0] wanted[0:VECTORS-1];
    reg clk = 0, reset = 1, in_valid = 0, out_ready = 0, taken;
    wire in_ready, out_valid;
    wire [OUTPUT_BITS-1:0] out;
% if is_stream
    ${prefix}stream ${"#(.HEIGHT(" ~ tested_height ~ ")) " if tested_height else ""}dut (
        .clk(clk), .reset(reset), .s_axis_tvalid(in_valid), .s_axis_tready(in_ready), .s_axis_tdata(in),
        .m_axis_tvalid(out_valid), .m_axis_tready(out_ready), .m_axis_tdata(out[OUTPUT_BITS-2:0]), .m_axis_tlast(out[OUTPUT_BITS-1])
    );
% else
% if has_classes
    parameter RESULT_BITS = ${data_bits};
% endif
    ${prefix}classifier dut (
        .clk(clk), .reset(reset), .in_valid(in_valid), .in_ready(in_ready), .in_data(in),
% if has_classes
        .out_data(out[RESULT_BITS-1:0]), .out_class(out[OUTPUT_BITS-1:RESULT_BITS]),
% else
        .out_data(out),
% endif
        .out_valid(out_valid), .out_ready(out_ready)
    );
% endif

    integer sent = 0, received = 0, waited = 0, wrong = 0;
    initial begin
% for word in given
        given[${loop.index0}] = ${word};
% endfor
% for word in wanted
        wanted[${loop.index0}] = ${word};
% endfor
        // Some words are left in the pipeline for the reset to clear.
        {reset, in_valid, in} = {2'b01, given[0][WORD_BITS-1:0]};
        repeat (2 * STALE_WORDS) #1 clk = !clk;
        {reset, in_valid} = 2'b10;
        repeat (2) #1 clk = !clk;
        if (in_ready !== 1'b0 || out_valid !== 1'b0) begin
            $display("FAIL: a word could move during the reset");
            wrong = 1;
        end
        reset = 0;
        while (received < VECTORS && wrong == 0) begin
            if (!in_valid && sent < VECTORS * WORDS && ($random & 3) != 0)
                {in_valid, in} = {1'b1, given[sent/WORDS][sent%WORDS*WORD_BITS+:WORD_BITS]};
            if (($random & 3) == 0) out_ready = !out_ready;
            #1 taken = in_valid && in_ready;
            waited = waited + 1;
            if (out_valid && out_ready) begin
                if (out !== wanted[received]) $display("FAIL: result %0d is %b, not %b", received, out, wanted[received]);
                if (out !== wanted[received]) wrong = 1;
                received = received + 1;
                waited = 0;
            end else if (waited == PATIENCE) begin
                $display("FAIL: result %0d never came", received);
                wrong = 1;
            end
            clk = 1;
            #1 clk = 0;
            if (taken) begin
                sent = sent + 1;
                in_valid = 0;
            end
        end
        if (wrong == 0) $display("PASS");
        $finish;
    end
endmodule
