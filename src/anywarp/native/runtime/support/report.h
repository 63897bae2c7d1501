// Messages on stderr, in the form that compilers use.
#pragma once

#include <stdio.h>

#include "../image_abi.h"

namespace anywarp {

// Where messages and device printf go: stderr and stdout, unless a host has asked for them.
FILE* print_stream();
void redirect_streams(FILE* reports, FILE* prints);

#define ANYWARP_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))

// Writes `?` for each control character, which a file's name or a source line may hold.
void report_text(const char* format, ...) ANYWARP_PRINTF(1);
void report_error(const char* format, ...) ANYWARP_PRINTF(1);
void report_help(const char* format, ...) ANYWARP_PRINTF(1);

// "file:line:column: severity: ...". A null site gives the program's name instead.
void report_at(const abi::Site* site, const char* severity, const char* format, ...)
    ANYWARP_PRINTF(3);

// Quotes the site's line, if the source is still there, and puts a remark under it.
void report_source(const abi::Site* site, const char* format, ...) ANYWARP_PRINTF(2);

// A kernel's name as its author wrote it: demangled, without return type and parameters.
class SourceName {
 public:
  explicit SourceName(const char* symbol);
  SourceName(const SourceName&) = delete;
  ~SourceName();

  const char* text() const { return text_; }

 private:
  char* demangled_;
  const char* text_;
};

}  // namespace anywarp
