# All that ops-rca needs to read a cluster. For a few namespaces only, bind the role with a RoleBinding in each.
#
# Secrets are left out, because RBAC cannot grant their names without their data. A pod that lacks one says so itself.
apiVersion: v1
kind: ServiceAccount
metadata: {name: ops-rca, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ops-rca}
rules:
  - apiGroups: [""]
    resources:
      - configmaps
      - events
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [list]
  - {apiGroups: [apps], resources: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets], verbs: [list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ops-rca}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ops-rca}
subjects:
  - {kind: ServiceAccount, name: ops-rca, namespace: default}
