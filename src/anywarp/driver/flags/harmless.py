"""The flags that are accepted and have no effect, by the reason why no program can tell."""

from __future__ import annotations

from typing import Final

from anywarp.driver.flags.grammar import Flag, both, ignore, only, switch

_TRUTH: Final = only("true", "false")

FLAGS: Final[tuple[Flag[object], ...]] = (
    # These tune NVIDIA's compiler, or what it packs into an object.
    Flag("-code --gpu-code -t --threads -Ofc --Ofast-compile -jtd --jump-table-density", ignore),
    Flag("-Xnvlink --nvlink-options -Xcudafe", ignore),
    Flag("-Xfatbin --fatbin-options -Xcuda-fatbinary -Xcicc -Xarchive --archive-options", ignore),
    Flag(both("split-compile split-compile-extended compress-mode"), ignore),
    Flag(both("frandom-seed sanitize"), ignore),
    Flag(both("device-stack-protector"), _TRUTH),
    Flag("-m --machine", only("64")),
    switch("-lineinfo --generate-line-info -src-in-ptx --source-in-ptx -pipe", ignore),
    switch("-reloc-ptx --relocatable-ptx", ignore),
    switch(both("m64 extra-device-vectorization gen-opt-lto no-compress jobserver"), ignore),
    # These say where its tools and libraries are. Ours take their place.
    Flag("-ccbin --compiler-bindir -arbin --archiver-binary --cuda-path", ignore),
    Flag("-ldir --libdevice-directory -target-dir --target-directory", ignore),
    Flag(both("cudart"), only("none", "shared", "static")),
    Flag(both("cudadevrt"), only("none", "static")),
    switch("-noprof --dont-use-profile", ignore),
    switch("-nocudainc -nocudalib -nogpuinc -nogpulib --no-cuda-version-check", ignore),
    # These ask for its messages, reports and intermediate files.
    Flag(both("diag-suppress diag-warn diag-error keep-dir time fdevice-time-trace"), ignore),
    Flag("-opt-info --optimization-info", ignore),
    Flag("-brief-diag --brief-diagnostics", _TRUTH),
    switch("-res-usage --resource-usage -objtemp --objdir-as-tempdir", ignore),
    switch("-err-no --display-error-number -no-err-no --no-display-error-number", ignore),
    switch(both("keep save-temps Qunused-arguments Wno-deprecated-gpu-targets"), ignore),
    switch(both("Wext-lambda-captures-this Wdefault-stream-launch Wmissing-launch-bounds"), ignore),
    # These are for Windows, or for 32 bits.
    Flag("-idp --input-drive-prefix -ddp --dependency-drive-prefix -dp --drive-prefix", ignore),
    switch(both("use-local-env force-cl-env-setup no-align-double"), ignore),
    # These allow what is always allowed, or less than we give.
    Flag(both("prec-sqrt"), _TRUTH),
    switch(both("expt-relaxed-constexpr extended-lambda expt-extended-lambda restrict"), ignore),
    switch(both("allow-unsupported-compiler forward-unknown-to-host-linker"), ignore),
    switch(both("forward-unknown-to-host-compiler forward-unknown-opts"), ignore),
    # These leave out or forbid what a correct program does not use, or keep what it cannot reach.
    Flag("-e --entries", ignore),
    switch("-nohdinitlist --no-host-device-initializer-list", ignore),
    switch("-nohdmoveforward --no-host-device-move-forward", ignore),
    switch(both("fdevice-syntax-only keep-device-functions"), ignore),
    # And these tune AMD's compiler.
    Flag("--rocm-path --hip-path --hip-version --hip-device-lib-path", ignore),
    Flag("--rocm-device-lib-path --gpu-max-threads-per-block -parallel-jobs", ignore),
    Flag("-mllvm -Xarch_device -Xoffload-linker -mcode-object-version", ignore),
    switch("--hip-link --offload-compress -mcumode -mno-cumode -mno-wavefrontsize64", ignore),
    switch("-munsafe-fp-atomics -mno-unsafe-fp-atomics -mno-amdgpu-ieee -fno-gpu-sanitize", ignore),
)

PATTERNS: Final = (
    r"-t\d+|-f(?:no-)?(?:gpu|cuda)-(?:approx-transcendentals|short-ptr)",
    r"-f(?:no-)?hip-\S+|-Rpass\S*",
    r"-fuse-ld=.+|-f(?:no-)?(?:color-diagnostics|diagnostics-color.*)",
    # gcc's, for its optimiser and its messages. clang would refuse them.
    (
        r"-f(?:no-)?(?:gnu-unique|var-tracking\S*|tree-(?!vectorize)\S+|ipa-\S+|graphite\S*|loop-\S+"
        r"|opt-info\S*|lto\S*|fat-lto-objects|use-linker-plugin|concepts\S*|aggressive-loop\S+"
        r"|lifetime-dse\S*|cx-fortran-rules|sched\S+|vect-cost-model\S+|predictive-commoning)"
    ),
    # These allow an OpenCL compiler less than we give, or tune a vendor's.
    (
        r"-cl-(?:mad-enable|no-signed-zeros|unsafe-math-optimizations|denorms-are-zero|strict-aliasing"
        r"|fp32-correctly-rounded-divide-sqrt|uniform-work-group-size|no-subgroup-ifp|kernel-arg-info"
        r"|(?:nv|intel)-.+)"
    ),
)
