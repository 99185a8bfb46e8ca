// Checks the board through its serial pins against the trained model. Prints PASS or FAIL.
// The rows are sent without a pause, while the answers come back.
module ${prefix}${top}_tb;
    parameter ROW_BITS = ${input_bits};
    parameter OUTPUT_BITS = ${output_bits};
    parameter ANSWER_BITS = ${class_bits};
    parameter VECTORS = ${vectors};
    // The pause of a stream after an image must fit between two words.
    localparam CLOCKS_PER_BIT = 4 + ${pause} / 20, BIT_TIME = 2 * CLOCKS_PER_BIT;
    localparam WORDS = ${row_words}, WORD_BITS = ROW_BITS / WORDS, WORD_BYTES = (WORD_BITS + 7) / 8;
    localparam ROW_BYTES = WORDS * WORD_BYTES, ANSWER_BYTES = (ANSWER_BITS + 7) / 8;
    localparam [31:0] LENGTH = ROW_BYTES;
    localparam [31:0] ABOUT = {LENGTH[15:0], 8'd2, "G"};

    // A wanted word has the scores, and then the class.
    reg [ROW_BITS-1:0] given[0:VECTORS-1];
    reg [OUTPUT_BITS-1:0] wanted[0:VECTORS-1];
    reg clk = 0, rx = 1, is_known = 0;
    wire tx;
    ${prefix}board #(.CLOCKS_PER_BIT(CLOCKS_PER_BIT)) dut (.clk(clk), .rx(rx), .tx(tx));
    always #1 clk = !clk;

    integer sent, received, i, j, b, c;
    reg [8*ROW_BYTES-1:0] row;
    reg [63:0] heard;
    reg [9:0] sending;

    task send(input [7:0] data);
        begin
            sending = {1'b1, data, 1'b0};
            for (b = 0; b < 10; b = b + 1) begin
                rx = sending[b];
                #BIT_TIME;
            end
        end
    endtask

    task receive(input integer bytes);
        begin
            heard = 0;
            for (j = 0; j < bytes; j = j + 1) begin
                @(negedge tx) #(BIT_TIME / 2 + 1);
                for (c = 0; c < 8; c = c + 1) #BIT_TIME heard[8*j+c] = tx;
                #BIT_TIME;
            end
        end
    endtask

    initial begin
% for word in given
        given[${loop.index0}] = ${word};
% endfor
% for word in wanted
        wanted[${loop.index0}] = ${word};
% endfor
        #BIT_TIME send("I");
        while (!is_known) @(negedge clk);
        for (sent = 0; sent < VECTORS; sent = sent + 1) begin
            row = 0;
            for (i = 0; i < WORDS; i = i + 1) row[8*WORD_BYTES*i+:WORD_BITS] = given[sent][WORD_BITS*i+:WORD_BITS];
            send("C");
            for (i = 0; i < ROW_BYTES; i = i + 1) send(row[8*i+:8]);
        end
    end

    initial begin
        #2 receive(8);
        if (heard[31:0] !== ABOUT) begin
            $display("FAIL: the board says that it is %h", heard);
            $finish;
        end
        is_known = 1;
        for (received = 0; received < VECTORS; received = received + 1) begin
            receive(ANSWER_BYTES);
            if (heard[ANSWER_BITS-1:0] !== wanted[received][OUTPUT_BITS-1-:ANSWER_BITS] || heard >> ANSWER_BITS !== 0) begin
                $display("FAIL: the answer to row %0d is %0d", received, heard);
                $finish;
            end
        end
        $display("PASS");
        $finish;
    end

    initial begin
        #(20 * BIT_TIME * (VECTORS * (ROW_BYTES + 1) + 100)) $display("FAIL: an answer never came");
        $finish;
    end
endmodule
