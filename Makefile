# Builds, tests and installs divvy. `make help` lists the targets and settings.

BUILD ?= build
CFLAGS ?= -O3 -g
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
JOBS ?= $(shell nproc)
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(JOBS)) --no-print-directory

COMMA := ,

# Each architecture in CUDA_ARCH gets machine code. The last also gets PTX, which newer GPUs can run.
gencode = --generate-code=arch=compute_$(1),code=$(2)_$(1)
CUDA_TARGETS := $(foreach arch,$(CUDA_ARCH),$(call gencode,$(arch),sm)) \
	$(if $(CUDA_ARCH),$(call gencode,$(lastword $(CUDA_ARCH)),compute),-arch=all-major)

# For nvcc, ccache must compare the source files themselves. nvcc's preprocessed output, which ccache
# would compare by default, leaves out the code that only the host compiles.
C_CACHE := $(if $(USE_CCACHE),ccache)
CUDA_CACHE := $(if $(USE_CCACHE),CCACHE_DEPEND=1 ccache)

# The FP64 arithmetic depends on every rounding, so neither compiler may fuse operations.
C_NEEDS := -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -pthread -ffp-contract=off -fno-math-errno -fopenmp-simd
# GCC 13 can pass a value through an MMX register and leave the x87 unit unusable. primecount's next
# long double is then NaN, and it aborts.
NO_MMX := $(shell case "$$($(CC) -dumpmachine) $$($(CC) -dumpversion)" in (x86_64*\ 1[3-9]*) echo -mno-mmx;; esac)
C_NEEDS += $(NO_MMX)
C_WARNINGS := -Wall -Wextra -Wconversion -Wshadow $(if $(WERROR),-Werror)
CUDA_FLAGS := -std=c++17 -I. -O3 -lineinfo -fmad=false $(CUDA_TARGETS) -Wno-deprecated-gpu-targets $(NO_MMX:%=-Xcompiler=%) \
	-Xcompiler -Wall,-Wextra,-Wconversion,-ffp-contract=off $(if $(WERROR),--Werror=all-warnings -Xcompiler=-Werror)
LIBS := -lmicrohttpd -lcurl -ljansson -lsqlite3 -lgmp -lprimesieve -lprimecount -lsodium -lutf8proc -lz -ldl -lm -pthread

# $(call sources,FOLDERS,PATTERN) lists the matching files at any depth.
sources = $(sort $(shell find $(1) -name '$(2)' ! -name '.*'))

FOLDERS := common kernels searches server worker gimps
LIBRARY_C := $(call sources,$(FOLDERS),*.c)
ifneq ($(NVCC),)
# Only nvcc knows where its libraries are: the one on PATH may be a script that runs the real one.
CUDA_LIBRARY_FLAGS := $(shell $(NVCC) --dryrun nothing.o 2>&1 | sed -n 's/^.\$$ LIBRARIES=//p')
LIBRARY := $(LIBRARY_C) $(call sources,kernels,*.cu)
C_NEEDS += -DDIVVY_CUDA
LIBS += $(CUDA_LIBRARY_FLAGS) -lcudart_static -lstdc++ -lrt
else
LIBRARY := $(LIBRARY_C)
endif

objects = $(patsubst %,$(BUILD)/%.o,$(1))
SQL := $(patsubst %,$(BUILD)/%.inc,schema.sql $(wildcard server/ledger/migrations/*.sql))
OPENCL := $(patsubst %,$(BUILD)/%.inc,kernels/opencl/floats.cl kernels/progression/prepare.cl $(wildcard kernels/*/test.cl))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
PYTEST = DIVVY_BUILD=$(abspath $(BUILD)) scripts/python -m pytest
# Many tests mostly wait, so there is one more process than there are cores. The mode loadgroup hands
# out one test at a time.
PARALLEL = $(shell scripts/python -c 'import xdist' 2>/dev/null && \
	echo --dist loadgroup -n $$(($(JOBS) == 1 ? 0 : $(JOBS) < 8 ? $(JOBS) + 1 : 8)))

FUZZERS := $(patsubst %.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 5
DEVICE ?= opencl:0
SANITIZED = $(MAKE) NVCC= BUILD=$(BUILD)/$(1) CFLAGS='-O2 -g -fsanitize=$(2) -fno-sanitize-recover=all'

.PHONY: all demo test test-gpu test-opencl test-asan test-tsan fuzz test-programs check-spills lint clean help always
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/divvy

help:
	@echo 'make            build $(BUILD)/divvy'
	@echo 'make demo       run a job through a coordinator and a worker'
	@echo 'make test       run the tests on the CPU'
	@echo 'make test-gpu   run the tests on the GPU, and under compute-sanitizer'
	@echo 'make test-opencl  run the scan tests on the OpenCL device DEVICE ($(DEVICE))'
	@echo 'make test-asan  run the tests under ASan and UBSan'
	@echo "make test-tsan  run the coordinator's tests under TSan"
	@echo 'make fuzz       fuzz the parsers, each for FUZZ_SECONDS'
	@echo 'make check-spills  fail if a kernel spills registers on a GeForce card'
	@echo 'make lint       check formatting, types and shell scripts'
	@echo 'make install    install under PREFIX ($(PREFIX)), staged in DESTDIR; make uninstall undoes it'
	@echo 'make deb        make a Debian package, in $(PACKAGES)'
	@echo 'make dist       make a tarball for old systems and most cards, in $(PACKAGES); needs micromamba'
	@echo 'make clean      remove $(BUILD)'
	@echo 'Each target installs the Debian or Ubuntu packages that it lacks.'
	@echo 'Settings: CUDA_ARCH="80 90" (only these GPUs), NVCC= (no CUDA), WERROR=1, USE_CCACHE=1, BUILD=DIR'

demo: $(BUILD)/divvy
	@scripts/demo $(BUILD)/divvy

test-programs: $(BUILD)/divvy $(UNIT_TESTS) $(BUILD)/tests/faults.so $(BUILD)/tests/old-driver/libcuda.so.1

test: test-programs
	@$(PYTEST) $(PARALLEL) $(TESTS)

test-asan:
	@+$(call SANITIZED,asan,address$(COMMA)undefined) test

test-tsan:
	@+$(call SANITIZED,tsan,thread) test TESTS='-m coordinator'

fuzz:
	@scripts/install-packages fuzz
	@+$(call SANITIZED,fuzz,fuzzer-no-link$(COMMA)address$(COMMA)undefined) CC=clang-14 \
		FOLDERS='common kernels searches' SCAN_CFLAGS='-O0 -fno-sanitize=all' $(FUZZERS:%=fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/%
	@scripts/fuzz $< $(FUZZ_SECONDS)

test-gpu: test-programs
	@$(PYTEST) --device gpu -m scans

# These are the architectures of the RTX 20, 30, 40 and 50 series.
check-spills:
	@+$(MAKE) BUILD=$(BUILD)/spills CUDA_ARCH='75 86 89 120' \
		NVCC='$(or $(NVCC),$(error make check-spills needs nvcc)) -Xptxas=--warn-on-spills,--warning-as-error' \
		$(patsubst %,$(BUILD)/spills/%.o,$(call sources,kernels,*.cu))

test-opencl: test-programs
	@$(PYTEST) --device $(DEVICE) -m opencl

lint: $(SQL) $(OPENCL) $(BUILD)/dashboard.inc
	@scripts/install-packages lint
	@scripts/lint $(C_NEEDS) $(CPPFLAGS)

clean:
	rm -rf $(BUILD)

# This file changes only when the settings do. The versions of the libraries and of nvcc are then
# checked, and everything is rebuilt.
$(BUILD)/settings: always
	@scripts/install-packages build $(if $(filter test% lint,$(MAKECMDGOALS)),test)
	@mkdir -p $(@D)
	@echo '$(CC) $(CFLAGS) $(CPPFLAGS) $(C_WARNINGS) $(NVCC) $(CUDA_FLAGS)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else \
		CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' scripts/check-versions '$(NVCC)' $(CUDA_ARCH) && mv $@.new $@; fi

# The SQL files are built into the program as lists of bytes.
$(BUILD)/%.sql.inc: %.sql $(BUILD)/settings
	@mkdir -p $(@D)
	@od -An -v -td1 $< | sed 's/[0-9][0-9]*/&,/g' > $@
$(call objects,server/ledger/schema.c): $(SQL)

# An OpenCL kernel is built in too, once the preprocessor has put the shared headers into it. The
# card's driver compiles it at run time.
$(BUILD)/%.cl.inc: %.cl $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) -x c -std=c11 -E -P -undef -nostdinc -I. -D__OPENCL_C_VERSION__=120 -MMD -MP -MT $@ -MF $(@:.inc=.d) $< -o $(@:.inc=)
	@od -An -v -td1 $(@:.inc=) | sed 's/[0-9][0-9]*/&,/g' > $@
$(call objects,kernels/opencl/floats.c $(wildcard kernels/*/opencl.c)): $(OPENCL)

# The dashboard's files are built in the same way, each with its path. Their folder is a prerequisite
# because its time changes when a file is removed. Indents, and lines that are only a comment, are left out.
COMMENT_LINE := /^ *(\/\/.*|\/\*\*|\/\*.*\*\/|\*( [^{].*|\/)?)$$/
DASHBOARD := $(sort $(wildcard $(addprefix server/dashboard/*.,html css js svg)))
$(BUILD)/dashboard.inc: $(DASHBOARD) server/dashboard $(BUILD)/settings
	@for file in $(DASHBOARD); do \
		echo "{\"$${file#server}\", (const unsigned char[]){"; \
		sed -E '$(COMMENT_LINE)d; s/^ +//; /^$$/d' $$file | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0}},'; \
	done > $@
$(call objects,server/http/assets.c): $(BUILD)/dashboard.inc

# The fuzzers never scan, and the unrolled scans take longer to instrument than all the rest.
$(call objects,$(call sources,kernels,*cpu*.c)): OWN_CFLAGS = $(SCAN_CFLAGS)

# These files are thousands of unrolled products with constant indices, which the tests hold to GMP.
# Sanitizing them, or tracking their variables for a debugger, takes most of their time to compile.
$(call objects,$(wildcard kernels/wide/cpu*.c)): OWN_CFLAGS = -g1 -fno-sanitize=all $(SCAN_CFLAGS)

$(BUILD)/%.c.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@echo '  CC    $<'
	@$(C_CACHE) $(CC) $(C_NEEDS) $(C_WARNINGS) $(CPPFLAGS) $(CFLAGS) $(OWN_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.cu.o: %.cu $(BUILD)/settings
	@mkdir -p $(@D)
	@echo '  NVCC  $<'
	@$(CUDA_CACHE) $(NVCC) $(CUDA_FLAGS) $(CPPFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libdivvy.a: $(call objects,$(LIBRARY))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/divvy: $(call objects,$(call sources,cli,*.c)) $(BUILD)/libdivvy.a
	@echo '  LINK  $@$(if $(NVCC),, (for the CPU only: no nvcc))'
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# FLINT is a reference for this test alone.
$(BUILD)/tests/unit/test_determinant: LIBS += -lflint

$(UNIT_TESTS): %: %.c.o $(TEST_SUPPORT) $(BUILD)/libdivvy.a
	@echo '  LINK  $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) -lcmocka $(LIBS) -o $@

$(FUZZERS:%=$(BUILD)/%): %: %.c.o $(BUILD)/libdivvy.a
	@echo '  LINK  $@'
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

# This library is built without CFLAGS, because it is loaded ahead of any sanitizer's runtime.
$(BUILD)/tests/faults.so: tests/faults/faults.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) $(C_NEEDS) $(C_WARNINGS) -O1 -shared -fPIC $< -o $@

# This stand-in has the real library's name inside, so once it is loaded, divvy finds it by that name.
$(BUILD)/tests/nvml/libnvidia-ml.so.1: tests/faults/nvml.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) $(C_NEEDS) $(C_WARNINGS) -O1 -shared -fPIC -Wl,-soname,$(@F) $< -o $@
$(BUILD)/tests/unit/test_temperature: $(BUILD)/tests/nvml/libnvidia-ml.so.1

$(BUILD)/tests/old-driver/libcuda.so.1: tests/faults/cuda_driver.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) $(C_NEEDS) $(C_WARNINGS) -O1 -shared -fPIC $< -o $@

include deploy/package/package.mk

-include $(wildcard $(patsubst %,$(BUILD)/%.d,$(LIBRARY) $(call sources,cli tests,*.c)) $(OPENCL:.inc=.d))
