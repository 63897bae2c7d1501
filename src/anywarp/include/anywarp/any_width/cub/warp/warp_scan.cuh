// WarpScan on our own scan.
#pragma once
#pragma GCC system_header

#include <cub/warp/specializations/warp_scan_shfl.cuh>
#include <cub/warp/specializations/warp_scan_smem.cuh>

#include "../../../collectives/scan.h"

CUB_NAMESPACE_BEGIN
namespace detail { using __anywarp::WarpScanning; }
CUB_NAMESPACE_END

#define WarpScanShfl WarpScanning
#define WarpScanSmem WarpScanning
#include_next <cub/warp/warp_scan.cuh>
#undef WarpScanShfl
#undef WarpScanSmem
