// Pitched allocations, and copies and fills in two and three dimensions.
#include <cstdio>
#include <vector>

constexpr int W = 37, H = 5, D = 4;

__global__ void addPosition(cudaPitchedPtr box) {
  char* row = (char*)box.ptr + (blockIdx.y * box.ysize + blockIdx.x) * box.pitch;
  ((int*)row)[threadIdx.x] += 1000 * (blockIdx.y * H + blockIdx.x + 1);
}

static void show(const char* label, cudaError_t e) { printf("%s: %s\n", label, cudaGetErrorName(e)); }

static void twoDimensions() {
  int host[H][W], back[H][W + 3] = {}, *device;
  for (int i = 0; i < W * H; i++) host[i / W][i % W] = i;
  size_t pitch;
  cudaMallocPitch(&device, &pitch, sizeof host[0], H);
  printf("pitch %zu\n", pitch);
  cudaMemcpy2D(device, pitch, host, sizeof host[0], sizeof host[0], H, cudaMemcpyHostToDevice);
  cudaMemset2D(device + 2, pitch, 0xff, sizeof(int), H - 1);
  cudaMemcpy2D(back, sizeof back[0], device, pitch, sizeof host[0], H, cudaMemcpyDeviceToHost);
  for (auto& row : back) printf("%d %d %d %d ... %d, then %d\n", row[0], row[1], row[2], row[3], row[W - 1], row[W]);
  show("wider than the pitch", cudaMemcpy2D(device, pitch, host, 8, 12, H, cudaMemcpyHostToDevice));
  show("no rows", cudaMemcpy2D(device, pitch, host, 8, 8, 0, cudaMemcpyHostToDevice));
  show("fill past the end", cudaMemset2D(device, pitch, 0, 4, 1 << 20));
}

static void threeDimensions() {
  std::vector<int> host(W * H * D), corner(2 * 2 * 2);
  for (int i = 0; i < W * H * D; i++) host[i] = i;
  cudaExtent extent = make_cudaExtent(W * sizeof(int), H, D);
  cudaPitchedPtr box;
  cudaMalloc3D(&box, extent);
  cudaMemcpy3DParms up = {};
  up.srcPtr = make_cudaPitchedPtr(host.data(), W * sizeof(int), W, H);
  up.dstPtr = box, up.extent = extent, up.kind = cudaMemcpyHostToDevice;
  show("up", cudaMemcpy3D(&up));
  cudaMemset3D(box, 0, make_cudaExtent(11 * sizeof(int), H, D - 1));
  addPosition<<<dim3(H, D), W>>>(box);
  cudaMemcpy3DParms down = {};
  down.srcPtr = box, down.srcPos = make_cudaPos(10 * sizeof(int), 3, 2);
  down.dstPtr = make_cudaPitchedPtr(corner.data(), 2 * sizeof(int), 2, 2);
  down.extent = make_cudaExtent(2 * sizeof(int), 2, 2), down.kind = cudaMemcpyDeviceToHost;
  show("down", cudaMemcpy3D(&down));
  for (int value : corner) printf("%d\n", value);
  down.srcPos.y = H - 1;
  show("a box that leaves its slice", cudaMemcpy3D(&down));
}

// Large enough to be shared out, with rows that straddle the shares.
static void large() {
  const size_t width = 10007, height = 2111;
  std::vector<unsigned char> host(width * height), back(host.size());
  for (size_t i = 0; i < host.size(); i++) host[i] = i % 251;
  unsigned char* device;
  size_t pitch;
  cudaMallocPitch(&device, &pitch, width, height);
  cudaMemcpy2D(device, pitch, host.data(), width, width, height, cudaMemcpyHostToDevice);
  cudaMemset2D(device + 1, pitch, 255, width - 2, height / 2);
  cudaMemcpy2D(back.data(), width, device, pitch, width, height, cudaMemcpyDeviceToHost);
  size_t same = 0, filled = 0;
  for (size_t i = 0; i < host.size(); i++) same += back[i] == host[i], filled += back[i] == 255;
  printf("large: %zu kept, %zu filled\n", same, filled);
}

int main() {
  twoDimensions();
  threeDimensions();
  large();
}
