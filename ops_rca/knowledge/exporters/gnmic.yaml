# OpenConfig and SR Linux paths as gNMIc names them, with or without its prefix.
metrics:
  "{gnmic,interfaces,interface}_*_oper_status": {role: link_state, read: is_one}
  "{gnmic,interfaces,interface}_*_admin_status": {role: admin_state, read: is_one}
  "{gnmic,interfaces,interface}_*_state_mtu": mtu
  "{gnmic,interfaces,interface}_*_{in,out}_octets": {role: link_traffic, type: counter}
  "{gnmic,interfaces,interface}_*_{in,out}_{,unicast_,multicast_,broadcast_}{pkts,packets}": {role: bytes, type: counter}
  "{gnmic,interfaces,interface}_*_{in,out}_{discards,discarded_packets}": {role: drops, type: counter}
  "{gnmic,interfaces,interface}_*_in_{,fcs_,crc_}{errors,error_packets}": {role: link_errors, type: counter}
  "{gnmic,interfaces,interface}_*_out_{errors,error_packets}": {role: errors, type: counter}
  "{gnmic,interfaces,interface}_*_in_oversize_frames": {role: too_big, type: counter}
  "{gnmic,interfaces,interface}_*_carrier_transitions": {role: link_down, type: counter}
  "{gnmic,qos}_*_queue_state_dropped_{pkts,octets}": {role: congestion, type: counter}
  "{gnmic,components}_*_input_power_{instant,avg}": {role: optical_power, unit: dBm}
  "{gnmic,components,system}_*_cpu_{state_total,utilization_state}_{instant,avg}": {role: cpu, unit: "%"}
  "{gnmic,network}_*_bgp_*_session_state": bgp_state
  "{gnmic,network}_*_bgp_*_established_transitions": {role: bgp_down, type: counter}
  "{gnmic,network}_*_bgp_*_prefixes_{received,installed}": routes
  "{gnmic_*_,}interface_oper_state": link_state
  "{gnmic_*_,}interface_admin_state": admin_state
  "{gnmic_*_,}interface_traffic_rate_{in,out}_bps": {role: bytes, type: gauge}
  "{gnmic_*_,}platform_control_cpu_total_{instant,average_1,average_5}": {role: cpu, type: gauge, unit: "%"}
  "{gnmic_*_,}platform_control_memory_utilization": {role: memory, unit: "%"}
  "{gnmic_*_,}platform_control_memory_free": {role: memory_free, unit: B}
  "{gnmic_*_,}platform_control_memory_physical": capacity
  "{gnmic,network}_*_{active,received}_routes": routes
