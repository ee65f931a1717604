# simctl's build. `make help` lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

include mk/flags.mk
include mk/program.mk
include mk/test.mk
