// NVTX's marks and ranges, which do here what they do on a GPU with no tool attached: nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED,
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT,
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_t {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

// The functions that take text come for narrow and wide strings.
#define __ANYWARP_NVTX_TEXT(suffix, Text)                                                      \
  static __inline__ void nvtxMark##suffix(Text text) {}                                        \
  static __inline__ int nvtxRangePush##suffix(Text text) { return NVTX_NO_PUSH_POP_TRACKING; } \
  static __inline__ nvtxRangeId_t nvtxRangeStart##suffix(Text text) { return 0; }
#define __ANYWARP_NVTX_NAMES(suffix, Text)                                               \
  __ANYWARP_NVTX_TEXT(suffix, Text)                                                      \
  static __inline__ void nvtxNameCategory##suffix(uint32_t category, Text name) {}       \
  static __inline__ void nvtxNameOsThread##suffix(uint32_t thread, Text name) {}         \
  static __inline__ nvtxDomainHandle_t nvtxDomainCreate##suffix(Text name) { return 0; } \
  static __inline__ void nvtxDomainNameCategory##suffix(nvtxDomainHandle_t domain,       \
                                                        uint32_t category, Text name) {} \
  static __inline__ nvtxStringHandle_t nvtxDomainRegisterString##suffix(                 \
      nvtxDomainHandle_t domain, Text text) {                                            \
    return 0;                                                                            \
  }

__ANYWARP_NVTX_NAMES(A, const char*)
__ANYWARP_NVTX_NAMES(W, const wchar_t*)
__ANYWARP_NVTX_TEXT(Ex, const nvtxEventAttributes_t*)

#undef __ANYWARP_NVTX_TEXT
#undef __ANYWARP_NVTX_NAMES

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA

static __inline__ void nvtxInitialize(const void* reserved) {}
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxRangeEnd(nvtxRangeId_t range) {}
static __inline__ void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}
static __inline__ void nvtxDomainMarkEx(nvtxDomainHandle_t domain,
                                        const nvtxEventAttributes_t* event) {}
static __inline__ int nvtxDomainRangePushEx(nvtxDomainHandle_t domain,
                                            const nvtxEventAttributes_t* event) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
  return NVTX_NO_PUSH_POP_TRACKING;
}
static __inline__ nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain,
                                                       const nvtxEventAttributes_t* event) {
  return 0;
}
static __inline__ void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {}
