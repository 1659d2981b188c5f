#!/bin/sh
# Stands in for nvcc while candle builds. It leaves empty what training never calls: the quantised
# and mixture-of-experts kernels, a quarter of an hour of compiling. With no SNEQ_NVCC it leaves
# everything empty, which is enough to type-check.
previous='' output='' folder='' source='' is_object=''
for argument; do
    case $previous in
    -o) output=$argument ;;
    --output-directory) folder=$argument ;;
    esac
    case $argument in
    -c) is_object=yes ;;
    *.cu) source=$(basename "$argument" .cu) ;;
    esac
    previous=$argument
done
if [ -n "$SNEQ_NVCC" ] && [ -z "$is_object" ] && [ "$source" != quantized ]; then
    exec "$SNEQ_NVCC" "$@"
elif [ -n "$output" ]; then
    : >"$output"
elif [ -n "$folder" ]; then
    : >"$folder/$source.ptx"
fi
