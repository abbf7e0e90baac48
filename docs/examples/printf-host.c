// The host's side of buffered printf: runs a kernel that takes no arguments, and saves its buffer.
//   vcc -march=sm_90 -mprintf-kind=buffered -O2 -S kernel.cu -o kernel.ptx
//   vcc -isystem /usr/local/cuda/include printf-host.c -lcuda -o host && ./host kernel.ptx hello > buffer
//   vcc --decode-printf kernel.ptx buffer
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) do { if ((call) != CUDA_SUCCESS) { fprintf(stderr, "%s failed\n", #call); exit(1); } } while (0)

static struct {
  uint32_t version, capacity, dropped, unused;
  uint64_t reserved;
  uint8_t records[1 << 20];
} buffer;

int main(int count, char **arguments) {
  if (count != 3) return fprintf(stderr, "usage: host MODULE KERNEL\n"), 1;
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoad(&module, arguments[1]));
  CHECK(cuModuleGetFunction(&kernel, module, arguments[2]));

  CUdeviceptr memory, pointer;
  buffer.version = 1, buffer.capacity = sizeof buffer.records;
  CHECK(cuMemAlloc(&memory, sizeof buffer));
  CHECK(cuMemcpyHtoD(memory, &buffer, sizeof buffer));
  CHECK(cuModuleGetGlobal(&pointer, NULL, module, "__vcc_printf_buffer"));
  CHECK(cuMemcpyHtoD(pointer, &memory, sizeof memory));

  CHECK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL));
  CHECK(cuMemcpyDtoH(&buffer, memory, sizeof buffer));
  return fwrite(&buffer, sizeof buffer, 1, stdout) != 1;
}
