// A serial port: eight data bits, no parity, one stop bit.
module uart #(
    parameter CLOCKS_PER_BIT = 104
) (
    input wire clk,
    input wire rx,
    output wire tx,
    // `received` is 1 for one clock, and `byte_in` then holds until the next byte begins.
    output reg received = 0,
    output reg [7:0] byte_in = 0,
    // `send` is taken while `idle` is 1.
    input wire send,
    input wire [7:0] byte_out,
    output wire idle
);
    localparam BITS = $clog2(CLOCKS_PER_BIT);
    localparam [31:0] FULL = CLOCKS_PER_BIT - 1, HALF = CLOCKS_PER_BIT / 2 - 1;

    reg [1:0] level = 2'b11;
    reg [BITS-1:0] rx_wait = 0;
    reg [3:0] rx_left = 0;
    always @(posedge clk) begin
        level <= {level[0], rx};
        received <= 0;
        rx_wait <= rx_wait - 1'b1;
        if (rx_left == 0) begin
            rx_wait <= HALF[BITS-1:0];
            if (!level[1]) rx_left <= 10;
        end else if (rx_wait == 0) begin
            rx_wait <= FULL[BITS-1:0];
            // A start bit that does not last is noise.
            rx_left <= rx_left == 10 && level[1] ? 0 : rx_left - 1'b1;
            if (rx_left == 1) received <= level[1];
            else byte_in <= {level[1], byte_in[7:1]};
        end
    end

    // Inverted, so that the line rests high from power-on.
    reg [8:0] outgoing = 0;
    reg [BITS-1:0] tx_wait = 0;
    reg [3:0] tx_left = 0;
    assign tx = !outgoing[0];
    assign idle = tx_left == 0;
    always @(posedge clk) begin
        tx_wait <= idle || tx_wait == 0 ? FULL[BITS-1:0] : tx_wait - 1'b1;
        if (idle && send) {outgoing, tx_left} <= {~byte_out, 1'b1, 4'd10};
        if (!idle && tx_wait == 0) {outgoing, tx_left} <= {outgoing >> 1, tx_left - 1'b1};
    end
endmodule
