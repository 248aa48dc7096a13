#!/usr/bin/env bash
# Runs every GPU benchmark in turn, and keeps what each prints in FOLDER. Run again, it does only those that are missing.
#
#   bench/all.sh FOLDER [expression that the names to run match]
set -uo pipefail
folder=$(realpath -m "${1:?give a folder for the results}")
wanted=${2:-.}
cd "$(dirname "$0")/.." && mkdir -p "$folder" || exit
export PATH=$PWD/build/bin:$PATH PYTHONPATH=$PWD/build/python${PYTHONPATH:+:$PYTHONPATH}
status=0

run() {
  local name=$1 began=$SECONDS
  shift
  [[ $name =~ $wanted && ! -e $folder/$name.txt ]] || return 0
  # So that a first call includes Treadle's compiling. The driver keeps a cache of its own.
  local -x TREADLE_CACHE_DIR=$folder/kernels
  if "$@" >"$folder/$name.unfinished" 2>&1; then
    mv "$folder/$name.unfinished" "$folder/$name.txt"
    echo "$name took $((SECONDS - began)) s"
  else
    echo "$name failed; see $folder/$name.unfinished" >&2
    status=1
  fi
  rm -rf "$TREADLE_CACHE_DIR"
}

gpus=(--devices "cuda,vulkan,webgpu")
run machine nvidia-smi
# Before the others fill the driver's cache, so that on a new machine its first calls are cold.
run plans treadle_race "${gpus[@]}" --plan --log2 20
run primitives treadle_race "${gpus[@]}"
run sizes treadle_race "${gpus[@]}" --plan --only reduce,scan,select,sort_keys --log2 10,12,14,16,18,20,22,24,26,28,30
for device in cuda vulkan webgpu; do
  for program in segments overheads maths; do run "$program-$device" "treadle_$program" "$device"; done
  run "growth-$device" python bench/python/growth.py --device "$device"
done
run large treadle_large cuda
CUDA_CACHE_DISABLE=1 run arrays python bench/python/race.py "${gpus[@]}" --peers cupy,torch,torch.compile,jax
run wide python bench/wide/run.py --devices cuda --peers cupy,jax
run axes python bench/python/overheads.py axes "${gpus[@]}"
run calls python bench/python/overheads.py calls --devices cuda
run auto python bench/python/overheads.py auto --devices cpu,cuda
run image python bench/python/image_race.py "${gpus[@]}" --peer cupy
run signal python bench/python/signal_race.py "${gpus[@]}"
run nn python bench/python/nn_race.py "${gpus[@]}" --peer cuda
products=(python bench/python/linalg_race.py --peer torch --calls 10)
run linalg "${products[@]}" "${gpus[@]}" --only own_f32,solve
run linalg-cuda "${products[@]}" --devices cuda --only own_f16,matmul_f32,matmul_f16
for family in bytes decompression; do
  run "$family" python "bench/python/${family}_race.py" --devices cuda,vulkan,webgpu,cpu --transfers --peers
done
run search python bench/python/search_race.py --devices cuda,vulkan,webgpu,cpu
run command python bench/python/command_race.py "${gpus[@]}"
exit $status
