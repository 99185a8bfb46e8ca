// Written by gatefold.
`default_nettype none
// Checks the automaton against the trained model, with random pauses. Prints PASS or FAIL.
// Round 0 runs from power-on. After each round the result is shifted out while the next start is shifted in.
module grid_tb;
    parameter BITS = 1;
    parameter WORDS = 3;
    parameter ROUNDS = 3;
    parameter STEPS = 9;

    reg [BITS-1:0] given[0:ROUNDS*WORDS-1], wanted[0:ROUNDS*WORDS-1];
    reg [31:0] steps[0:ROUNDS-1];
    reg clk = 0, step = 0, shift = 0;
    reg [BITS-1:0] din = 0;
    wire [BITS-1:0] dout;
    wire ready = 1;
    grid dut (
        .clk(clk), .step(step), .shift(shift), .din(din), .dout(dout)
    );

    integer round, i, j, waited, taken = 0, wrong = 0;

    task clock;
        begin
            #1 clk = 1;
            #1 clk = 0;
        end
    endtask

    task pause;
        begin
            {step, shift} = 0;
            while (($random & 7) == 0) clock;
            for (waited = 0; ready !== 1'b1; waited = waited + 1) begin
                clock;
                if (waited == 64 * WORDS + 100000) begin
                    $display("FAIL: the design never became ready");
                    $finish;
                end
            end
        end
    endtask

    task check(input [BITS-1:0] found);
        if (found !== wanted[j]) begin
            if (wrong == 0) $display("FAIL: after round %0d, word %0d is %b, not %b", round, j % WORDS, found, wanted[j]);
            wrong = wrong + 1;
        end
    endtask

    initial begin
        steps[0] = 4;
        steps[1] = 4;
        steps[2] = 1;
        wanted[0] = 1'h0;
        wanted[1] = 1'h0;
        wanted[2] = 1'h0;
        wanted[3] = 1'h0;
        wanted[4] = 1'h0;
        wanted[5] = 1'h0;
        wanted[6] = 1'h1;
        wanted[7] = 1'h1;
        wanted[8] = 1'h1;
        given[0] = 1'h0;
        given[1] = 1'h0;
        given[2] = 1'h1;
        given[3] = 1'h0;
        given[4] = 1'h0;
        given[5] = 1'h1;
        given[6] = 1'h0;
        given[7] = 1'h0;
        given[8] = 1'h0;
        #1;
        for (round = 0; round < ROUNDS; round = round + 1) begin
            for (i = 0; i < steps[round]; i = i + 1) begin
                pause;
                step = 1;
                clock;
                taken = taken + 1;
            end
            for (j = round * WORDS; j < (round + 1) * WORDS; j = j + 1) begin
                pause;
                check(dout);
                {din, shift} = {given[j], 1'b1};
                clock;
            end
        end
        if (wrong == 0) $display("PASS");
        $finish;
    end
endmodule
`default_nettype wire
