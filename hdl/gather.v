// Makes one word of every CELLS cells, with the first in the lowest bits. Ports follow valid/ready rules.
module ${prefix}gather #(
    parameter CHANNELS = 1,
    parameter CELLS = 1
) (
    input wire clk,
    input wire reset,
    input wire in_valid,
    output wire in_ready,
    input wire [CHANNELS-1:0] in_data,
    output wire out_valid,
    input wire out_ready,
    output reg [CELLS*CHANNELS-1:0] out_data
);
    // One-hot: the cell that is awaited, or past the last, that the word is whole.
    reg [CELLS:0] awaited;
    initial awaited = 1;
    assign out_valid = awaited[CELLS];
    assign in_ready = !out_valid;

    // A cell's register follows the input until its turn is over, so it needs no logic of its own.
    integer place;
    always @(posedge clk) begin
        for (place = 0; place < CELLS; place = place + 1) if (awaited[place]) out_data[CHANNELS*place+:CHANNELS] <= in_data;
        if (reset) awaited <= 1;
        else if (out_valid ? out_ready : in_valid) awaited <= {awaited[CELLS-1:0], out_valid};
    end
endmodule
