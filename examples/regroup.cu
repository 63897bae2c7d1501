// Each thread walks a tree of boxes, to count the points near its query. Neighbouring threads
// have unrelated queries, so their walks soon part. The profiler can sort them by their paths:
//
//   anywarp profile examples/regroup.cu --max-launches 1 --regroup order.txt
//   anywarp profile examples/regroup.cu --max-launches 1 -- order.txt
//   anywarp run examples/regroup.cu
//   anywarp run examples/regroup.cu -- order.txt
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

constexpr int kPoints = 8192, kLeafPoints = 64, kQueries = 32768, kBlock = 128;
constexpr float kRadius = 0.03f;

// Nodes are in depth-first order. `next` is the one after this node's subtree.
struct Node {
  float2 low, high;
  int first, count, next;
};

__global__ void count_near(const Node* nodes, const float2* points, const float2* queries, int* out) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, found = 0;
  float2 q = queries[thread];
  for (int at = 0, end = nodes[0].next; at < end;) {
    Node node = nodes[at];
    float dx = fmaxf(fmaxf(node.low.x - q.x, q.x - node.high.x), 0);
    float dy = fmaxf(fmaxf(node.low.y - q.y, q.y - node.high.y), 0);
    bool is_near = dx * dx + dy * dy < kRadius * kRadius;
    if (is_near && node.count <= kLeafPoints) {
      for (int i = node.first; i < node.first + node.count; ++i) {
        float x = points[i].x - q.x, y = points[i].y - q.y;
        found += x * x + y * y < kRadius * kRadius;
      }
    }
    at = is_near ? at + 1 : node.next;
  }
  out[thread] = found;
}

void build(std::vector<Node>& nodes, std::vector<float2>& points, int first, int count) {
  Node node = {points[first], points[first], first, count};
  auto begin = points.begin() + first, end = begin + count;
  for (auto p = begin; p != end; ++p) {
    node.low = {std::min(node.low.x, p->x), std::min(node.low.y, p->y)};
    node.high = {std::max(node.high.x, p->x), std::max(node.high.y, p->y)};
  }
  size_t own = nodes.size();
  nodes.push_back(node);
  if (count > kLeafPoints) {
    bool by_x = node.high.x - node.low.x > node.high.y - node.low.y;
    std::sort(begin, end, [=](float2 a, float2 b) { return by_x ? a.x < b.x : a.y < b.y; });
    build(nodes, points, first, count / 2);
    build(nodes, points, first + count / 2, count - count / 2);
  }
  nodes[own].next = nodes.size();
}

// Line k of the file names the thread whose query thread k is to take.
bool reorder(std::vector<float2>& queries, const char* path) {
  std::vector<float2> given = queries;
  FILE* file = std::fopen(path, "r");
  for (float2& query : queries) {
    unsigned thread;
    if (!file || std::fscanf(file, "%u", &thread) != 1 || thread >= given.size()) return false;
    query = given[thread];
  }
  return std::fclose(file) == 0;
}

template <class T> T* upload(const std::vector<T>& host) {
  T* device;
  cudaMalloc(&device, host.size() * sizeof(T));
  cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

int main(int argc, char** argv) {
  std::mt19937 random(1);
  auto place = [&] { return float2{random() / 0x1p32f, random() / 0x1p32f}; };
  std::vector<float2> points(kPoints), queries(kQueries);
  std::generate(points.begin(), points.end(), place);
  std::generate(queries.begin(), queries.end(), place);
  if (argc > 1 && !reorder(queries, argv[1])) {
    std::fprintf(stderr, "%s does not hold an order of %d threads\n", argv[1], kQueries);
    return 1;
  }
  std::vector<Node> nodes;
  build(nodes, points, 0, kPoints);

  std::vector<int> counts(kQueries);
  Node* d_nodes = upload(nodes);
  float2 *d_points = upload(points), *d_queries = upload(queries);
  int* d_counts = upload(counts);
  double best = 1e9;
  for (int run = 0; run < 5; ++run) {
    auto start = std::chrono::steady_clock::now();
    count_near<<<kQueries / kBlock, kBlock>>>(d_nodes, d_points, d_queries, d_counts);
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  cudaMemcpy(counts.data(), d_counts, kQueries * sizeof(int), cudaMemcpyDeviceToHost);
  long total = 0;
  for (int count : counts) total += count;
  std::printf("%ld neighbours in %.1f ms\n", total, best);
}
