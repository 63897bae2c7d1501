#include "report.h"

#include <cxxabi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace anywarp {
namespace {

FILE* redirected_reports = nullptr;
FILE* redirected_prints = nullptr;

FILE* report_stream() { return redirected_reports ? redirected_reports : stderr; }

void write_printable(const char* format, va_list arguments) {
  char* text;
  if (vasprintf(&text, format, arguments) < 0) return;
  char* kept = text;
  for (auto* c = reinterpret_cast<const unsigned char*>(text); *c; ++c) {
    bool is_c0 = (*c < ' ' && *c != '\t' && *c != '\n') || *c == 0x7f;
    bool is_c1 = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;  // two bytes in UTF-8
    *kept++ = is_c0 || is_c1 ? '?' : *c;
    c += is_c1;
  }
  fwrite(text, 1, kept - text, report_stream());
  free(text);
}

void finish_line(const char* format, va_list arguments) {
  write_printable(format, arguments);
  fputc('\n', report_stream());
}

bool is_known(const abi::Site* site) { return site && site->file && site->line; }

// The caller frees the result, which is null if the line cannot be read.
char* read_source_line(const abi::Site& site) {
  FILE* file = fopen(site.file, "re");
  if (!file) return nullptr;
  char* text = nullptr;
  size_t capacity = 0;
  uint32_t line = 0;
  ssize_t size = 0;
  while (line < site.line && (size = getline(&text, &capacity, file)) >= 0) ++line;
  fclose(file);
  if (line < site.line || memchr(text, '\0', size)) {  // as in UTF-16
    free(text);
    return nullptr;
  }
  text[strcspn(text, "\r\n")] = '\0';
  return text;
}

void cut_parameters(char* signature) {
  int depth = 0;
  for (char* c = signature + strlen(signature); c-- != signature;) {
    depth += (*c == ')') - (*c == '(');
    if (depth > 0) continue;
    if (*c == '(') *c = '\0';
    return;
  }
}

}  // namespace

FILE* print_stream() { return redirected_prints ? redirected_prints : stdout; }

void redirect_streams(FILE* reports, FILE* prints) {
  redirected_reports = reports;
  redirected_prints = prints;
}

void report_text(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_printable(format, arguments);
  va_end(arguments);
}

#define FINISH_LINE(format)       \
  va_list arguments;              \
  va_start(arguments, format);    \
  finish_line(format, arguments); \
  va_end(arguments)

void report_error(const char* format, ...) {
  fputs("anywarp: error: ", report_stream());
  FINISH_LINE(format);
}

void report_help(const char* format, ...) {
  fputs("help: ", report_stream());
  FINISH_LINE(format);
}

void report_at(const abi::Site* site, const char* severity, const char* format, ...) {
  if (is_known(site))
    report_text("%s:%u:%u: %s: ", site->file, site->line, site->column, severity);
  else
    report_text("anywarp: %s: ", severity);
  FINISH_LINE(format);
}

void report_source(const abi::Site* site, const char* format, ...) {
  if (char* text = is_known(site) ? read_source_line(*site) : nullptr) {
    report_text("%5u | %s\n      | ", site->line, text);
    for (uint32_t i = 0; i + 1 < site->column && text[i]; ++i)
      fputc(text[i] == '\t' ? '\t' : ' ', report_stream());
    fputs("^ ", report_stream());
    free(text);
  } else {
    fputs("      | ", report_stream());
  }
  FINISH_LINE(format);
}

#undef FINISH_LINE

SourceName::SourceName(const char* symbol) : demangled_(nullptr), text_(symbol) {
  // The device linker sets namesakes apart with a suffix.
  const char* suffix = strstr(symbol, "__anywarp_namesake_");
  if (suffix && (demangled_ = strndup(symbol, suffix - symbol))) text_ = demangled_;
  // Without this check the extern "C" kernel `f` would be demangled as the type `float`.
  if (strncmp(symbol, "_Z", 2) != 0) return;
  char* signature = __cxxabiv1::__cxa_demangle(text_, nullptr, nullptr, nullptr);
  if (!signature) return;
  free(demangled_);
  demangled_ = signature;
  cut_parameters(demangled_);
  text_ = strncmp(demangled_, "void ", 5) == 0 ? demangled_ + 5 : demangled_;
}

SourceName::~SourceName() { free(demangled_); }

}  // namespace anywarp
