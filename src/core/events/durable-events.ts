export interface DurableEvents {}
