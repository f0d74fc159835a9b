# The targets that install and package divvy. The Makefile includes this file.

PREFIX ?= /usr/local
PACKAGES ?= $(BUILD)/packages

.PHONY: install uninstall deb dist

# sudo has a PATH of its own. Building again there might find no nvcc, and leave out the GPU code.
install: $(if $(and $(SUDO_USER),$(wildcard $(BUILD)/divvy)),,$(BUILD)/divvy)
	@deploy/package/install $(BUILD)/divvy '$(DESTDIR)$(PREFIX)' '$(PREFIX)'
	@echo "Installed $$($(BUILD)/divvy --version) in" '$(DESTDIR)$(PREFIX)'

uninstall:
	@deploy/package/install --remove '$(DESTDIR)$(PREFIX)'

deb dist: $(BUILD)/divvy
	@scripts/install-packages package
	@CUDA_LIBRARY_FLAGS='$(CUDA_LIBRARY_FLAGS)' deploy/package/$@ $< '$(PACKAGES)'
