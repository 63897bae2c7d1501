// A device's identity, which the runtime API and the driver API share.
#pragma once

struct CUuuid_st {
  char bytes[16];
};
