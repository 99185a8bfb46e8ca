// A convolutional classifier that takes a pixel a clock, and an image every ${clocks} clocks. Ports follow valid/ready rules.
// It powers on ready. While `reset` is 1 nothing moves, and the images on their way are dropped. An iCE40's block RAM
// needs it held for the first 64 clocks.
//
// An image is ${stages[0].height} lines of ${stages[0].width} pixels, from the top left. in_data has ${pixel_bits // colours} bits for each of ${colours} colours, the first lowest.
// For a value x, send n = floor((x - ${fields[0].offset}) / ${fields[0].step} + 0.5), or 0 if that is negative, or ${fields[0].highest} if it is above that.
// out_data has a result for each class, the first lowest; out_class is the first of the highest:
% for result in result_names
//   ${loop.index0} is "${result | comment}"
% endfor
module ${prefix}classifier (
    input wire clk,
    input wire reset,
    input wire in_valid,
    output wire in_ready,
    input wire [${pixel_bits - 1}:0] in_data,
    output wire [${data_bits - 1}:0] out_data,
% if class_bits > 0
    output wire [${class_bits - 1}:0] out_class,
% endif
    output wire out_valid,
    input wire out_ready
);
    wire map0_valid = in_valid;
    wire map0_ready;
    wire [${pixel_bits - 1}:0] map0 = in_data;
    assign in_ready = map0_ready;
% for stage in stages
% set source = "map" ~ loop.index0
% set target = "map" ~ loop.index
% set ticked = "ticked" ~ loop.index

    wire ${ticked}_valid, ${ticked}_ready, ${ticked}_last, ${target}_valid, ${target}_ready;
    wire [${stage.channels - 1}:0] ${ticked};
    wire [${stage.channels}:0] unused${loop.index} = {${ticked}_last, ${ticked}};
    wire [${stage.outputs - 1}:0] ${target};
    ${prefix}convolution${loop.index}_stream convolution${loop.index} (
        .clk(clk), .reset(reset), .s_axis_tvalid(${source}_valid), .s_axis_tready(${source}_ready),
% if stage.channels > stage.inputs
        .s_axis_tdata({${stage.channels - stage.inputs}'d0, ${source}}),
% else
        .s_axis_tdata(${source}),
% endif
        .m_axis_tvalid(${ticked}_valid), .m_axis_tready(${ticked}_ready), .m_axis_tdata(${ticked}), .m_axis_tlast(${ticked}_last)
    );
    ${prefix}pool #(.CHANNELS(${stage.outputs}), .WIDTH(${stage.width}), .HEIGHT(${stage.height}), .BLOCK(${stage.block}), .STRIDE(${stage.stride})) pool${loop.index} (
        .clk(clk), .reset(reset), .in_valid(${ticked}_valid), .in_ready(${ticked}_ready), .in_data(${ticked}[${stage.outputs - 1}:0]),
        .out_valid(${target}_valid), .out_ready(${target}_ready), .out_data(${target})
    );
% endfor
% set last = "map" ~ stage_count

    wire whole_valid, whole_ready;
    wire [${last_cells * last_channels - 1}:0] whole;
    ${prefix}gather #(.CHANNELS(${last_channels}), .CELLS(${last_cells})) gather (
        .clk(clk), .reset(reset), .in_valid(${last}_valid), .in_ready(${last}_ready), .in_data(${last}),
        .out_valid(whole_valid), .out_ready(whole_ready), .out_data(whole)
    );
    ${prefix}votes_classifier votes (
        .clk(clk), .reset(reset), .in_valid(whole_valid), .in_ready(whole_ready), .in_data(whole),
% if class_bits > 0
        .out_class(out_class),
% endif
        .out_data(out_data), .out_valid(out_valid), .out_ready(out_ready)
    );
endmodule
