// What a program can ask about its device.
#pragma once

#include <stddef.h>

#include "uuid.h"

enum cudaDeviceAttr {
#define __ANYWARP_ATTRIBUTE(name, value, member) name = value,
#include "device_attributes.h"
#undef __ANYWARP_ATTRIBUTE
};

enum cudaComputeMode {
  cudaComputeModeDefault = 0,
  cudaComputeModeExclusive = 1,
  cudaComputeModeProhibited = 2,
  cudaComputeModeExclusiveProcess = 3,
};

typedef struct CUuuid_st cudaUUID_t;

struct cudaDeviceProp {
#include "device_members.h"
};
