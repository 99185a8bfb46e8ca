// A classifier that takes one sample a clock, and answers ${stages} clocks later. Ports follow valid/ready rules.
// It powers on ready. While `reset` is 1 no sample moves, and those on their way are dropped.
% set sign = "signed" if bias < 0 else "unsigned"
% if amount
// out_data and out_class both hold a number n of ${result_bits} bits. "${amount.name | comment}" is ${amount.offset} + n * ${amount.step}.
% else
% set about_class = "; out_class is the first of the highest" if class_bits > 0 else ""
// out_data has ${result_count} results of ${result_bits} bits (${sign}), the first lowest${about_class}:
% for result in result_names
//   ${loop.index0} is "${result | comment}"
% endfor
% endif
% if fields
// in_data has an unsigned field for each column. For a value x, send n = floor((x - offset) / step + 0.5),
// or 0 if that is negative, or the highest n if it is above that. gatefold's predict does the same${", with x as a 32-bit float" if takes_floats else ""}.
% endif
% for field in fields
% if field.categories
// in_data[${field.last}:${field.first}] is "${field.name | comment}", as
% for category in field.categories
//   ${loop.index0} for "${category | comment}"
% endfor
% else
// in_data[${field.last}:${field.first}] is "${field.name | comment}", as ${field.offset} + n * ${field.step}, with n up to ${field.highest}
% endif
% if field.takes_gaps
//   ${field.missing} for ${"a missing or any other" if field.categories else "a missing"} value
% endif
% endfor
% for input in input_names
// in_data[${loop.index0}] is "${input | comment}"
% endfor
module ${prefix}classifier (
    input wire clk,
    input wire reset,
    input wire in_valid,
    output wire in_ready,
    input wire [${input_bits - 1}:0] in_data,
    output wire [${result_count * result_bits - 1}:0] out_data,
% if class_bits > 0
    output wire [${class_bits - 1}:0] out_class,
% endif
    output wire out_valid,
    input wire out_ready
);
% if has_unread_bits
    wire [${input_bits - 1}:0] unused_bits = in_data;
% endif
    wire advance;
    assign in_ready = advance && !reset;
% if stages == 0
    wire unused = clk;
    assign advance = out_ready || !in_valid;
    assign out_valid = in_valid && !reset;
% else
    reg [${stages - 1}:0] filled;
    initial filled = 0;
    wire [${stages}:0] valid = {filled, in_valid};
    assign out_valid = valid[${stages}] && !reset;
    assign advance = out_ready || !valid[${stages}];
    always @(posedge clk) if (reset) filled <= 0; else if (advance) filled <= valid[${stages - 1}:0];
% endif
% for slice in slices

    wire ${slice.outputs | commas};
    ${prefix}${slice.name} slice_${slice.name} (
        ${slice.connections | commas}
    );
% for stage in slice.stages
    reg ${stage.registers | commas};
    always @(posedge clk) if (advance) begin
% for register in stage.registers
        ${register} <= ${stage.sources[loop.index0]};
% endfor
    end
% endfor
% endfor
% for digits in results
% set place = loop.index0 * result_bits
% if bias < 0
    assign out_data[${place}+:${result_bits}] = {${result_bits - score_bits}'d0, ${digits | commas}} - ${result_bits}'d${0 - bias};
% else
    assign out_data[${place}+:${result_bits}] = {${digits | commas}};
% endif
% endfor
% if class_bits > 0
    assign out_class = {${class_digits | commas}};
% endif
endmodule
