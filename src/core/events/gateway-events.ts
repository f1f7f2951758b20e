export interface GatewayEvents {}
