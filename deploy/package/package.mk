# The targets that install and package divvy. The Makefile includes this file.

PREFIX ?= /usr/local
PACKAGES ?= $(BUILD)/packages

# The tarball has a build of its own, for old systems and for every card from the GTX 10 series on.
# With PORTABLE= it packs this system's build instead.
PORTABLE ?= 1
PORTABLE_CUDA_ARCH := 60 70 75 80 86 90 100 120

.PHONY: install uninstall deb dist

# sudo has a PATH of its own. Building again there might find no nvcc, and leave out the GPU code.
install: $(if $(and $(SUDO_USER),$(wildcard $(BUILD)/divvy)),,$(BUILD)/divvy)
	@deploy/package/install $(BUILD)/divvy '$(DESTDIR)$(PREFIX)' '$(PREFIX)'
	@echo "Installed $$($(BUILD)/divvy --version) in" '$(DESTDIR)$(PREFIX)'

uninstall:
	@deploy/package/install --remove '$(DESTDIR)$(PREFIX)'

ifneq ($(PORTABLE),)
dist:
	@+deploy/package/portable '$(BUILD)/portable' '$(or $(CUDA_ARCH),$(PORTABLE_CUDA_ARCH))' \
		$(MAKE) dist PORTABLE= PACKAGES='$(PACKAGES)'
endif

deb $(if $(PORTABLE),,dist): $(BUILD)/divvy
	@scripts/install-packages package
	@CUDA_LIBRARY_FLAGS='$(CUDA_LIBRARY_FLAGS)' deploy/package/$@ $< '$(PACKAGES)'
