export interface UpstreamEvents {}
