# Installing and packaging, for the Makefile to include.

PREFIX ?= /usr/local
PACKAGES ?= $(BUILD)/packages

.PHONY: install uninstall deb dist

install: $(BUILD)/divvy
	@deploy/package/install $< '$(DESTDIR)$(PREFIX)' '$(PREFIX)'

uninstall:
	@deploy/package/install --remove '$(DESTDIR)$(PREFIX)'

deb dist: $(BUILD)/divvy
	@scripts/install-packages package
	@CUDA_LIBRARY_FLAGS='$(CUDA_LIBRARY_FLAGS)' deploy/package/$@ $< '$(PACKAGES)'
