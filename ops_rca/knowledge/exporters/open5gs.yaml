# The 5G core's functions, named after 3GPP TS 28.552.
metrics:
  fivegs_{amf,smf,upf,pcf}function_*req: {role: signalling, type: counter}
  fivegs_{amf,smf,upf,pcf}function_*succ: {role: work, type: counter}
  fivegs_{amf,smf,upf,pcf}function_*{fail,reject}: {role: errors, type: counter}
  fivegs_{amf,smf,upf,pcf}function_*nbr: occupancy
  fivegs_amffunction_mm_confupdate: {role: activity, type: counter}
  fivegs_amffunction_rm_regtime: {role: latency, unit: ms}
  fivegs_smffunction_sm_n4sessionreport: {role: activity, type: counter}
  fivegs_upffunction_sm_n4sessionreport: {role: activity, type: counter}
  fivegs_upffunction_upf_qosflows: occupancy
  fivegs_ep_n3_gtp_{in,out}data*: {role: bytes, type: counter}
  "{gnb,enb,pfcp_peers_active,gtp_peers_active}": healthy
  "{ran_ue,enb_ue,amf_session,mme_session,ues_active,bearers_active}": occupancy
  "{gtp1_pdpctxs,gtp2_sessions,pfcp_sessions}_active": occupancy
  "{s5c_rx_createsession,s5c_rx_deletesession,gn_rx_createpdpcontextreq,gn_rx_deletepdpcontextreq}": {role: signalling, type: counter}
  "{s5c_rx_parse,gn_rx_parse,gtp_new_node}_failed": {role: errors, type: counter}
