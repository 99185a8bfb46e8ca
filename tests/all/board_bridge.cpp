// Connects standard input and output to the serial pins of the simulated board.
#include "Vboard.h"
#include <poll.h>
#include <unistd.h>

int main() {
    const int clocks_per_bit = 104;
    Vboard board;
    int sending = 0, heard = 0, listening = 0;
    for (long clock = 0;; clock++) {
        if (clock % clocks_per_bit == 0) {
            pollfd input = {0, POLLIN, 0};
            unsigned char byte;
            if (sending == 0 && poll(&input, 1, 0) > 0 && read(0, &byte, 1) == 1) sending = 1 << 9 | byte << 1;
            board.rx = sending == 0 || (sending & 1);
            sending >>= 1;
        }
        board.clk = 0;
        board.eval();
        board.clk = 1;
        board.eval();
        if (listening == 0 && board.tx) continue;
        if (++listening % clocks_per_bit != clocks_per_bit / 2) continue;
        if (listening < 9 * clocks_per_bit) {
            heard = heard >> 1 | board.tx << 7;
            continue;
        }
        unsigned char byte = heard;
        if (write(1, &byte, 1) != 1) return 0;
        listening = 0;
    }
}
