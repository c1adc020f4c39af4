# OpenConfig and SR Linux paths as gNMIc names them, with or without its prefix, and as Telegraf does:
# the subscription's name, such as `interface` or `ifcounters`, and then the leaf.
metrics:
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_oper_status": {role: link_state, read: is_one}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_admin_status": {role: admin_state, read: is_one}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_{in,out}_octets": {role: link_traffic, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_{in,out}_unicast_{pkts,packets}": {role: packets, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_{in,out}_{,multicast_,broadcast_}{pkts,packets}": {role: bytes, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_{in,out}_{discards,discarded_packets}": {role: drops, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_in_{,fcs_,crc_}{errors,error_packets}": {role: link_errors, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_out_{errors,error_packets}": {role: errors, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_in_unknown_protos": {role: mishaps, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_in_oversize_frames": {role: too_big, type: counter}
  "{gnmic_*,openconfig_*,interfaces,interfaces_*,interface,interface_*,ifcounters}_carrier_transitions": {role: link_down, type: counter}
  "{gnmic,openconfig,interfaces,interface}_*_state_mtu": mtu
  "{interfaces,interface}_{,state_}mtu": mtu
  "{gnmic,openconfig,interfaces,interface}_*_{last_clear,last_change,ifindex}": ignored
  "{gnmic,qos}_*_queue_state_dropped_{pkts,octets}": {role: congestion, type: counter}
  "{gnmic,components}_*_input_power_{instant,avg}": {role: optical_power, unit: dBm}
  "{gnmic,components,system}_*_cpu_{state_total,utilization_state}_{instant,avg}": {role: cpu, unit: "%"}
  "{gnmic,network}_*_bgp_*_session_state": bgp_state
  "{gnmic,network}_*_bgp_*_established_transitions": {role: bgp_down, type: counter}
  "{gnmic,network}_*_bgp_*_prefixes_{received,installed}": routes
  "{gnmic,network}_*_bgp_*_prefixes_sent": {role: condition, type: gauge}
  "{gnmic,network}_*_bgp_*_messages_{sent,received}_{update,notification}": {role: activity, type: counter}
  "{gnmic,network}_*_{ospfv2,isis}_*_adjacency_state": ospf_state
  "{gnmic,acl}_*_acl_entry_state_matched_{packets,octets}": {role: activity, type: counter}  # permits count too
  "{gnmic_*_,}interface_oper_state": link_state
  "{gnmic_*_,}interface_admin_state": admin_state
  "{gnmic_*_,}interface_traffic_rate_{in,out}_bps": {role: bytes, type: gauge}
  "{gnmic_*_,}platform_control_cpu_total_{instant,average_1,average_5}": {role: cpu, type: gauge, unit: "%"}
  "{gnmic_*_,}platform_control_memory_utilization": {role: memory, unit: "%"}
  "{gnmic_*_,}platform_control_memory_free": {role: memory_free, unit: B}
  "{gnmic_*_,}platform_control_memory_physical": capacity
  "{gnmic,network}_*_{active,received}_routes": routes
