# A module's zone marks (simctl/zones.h) find their listener by this name.
$(BUILD)/simctl: private LIBRARIES += -Wl,--export-dynamic-symbol=simctl_zone_listener
