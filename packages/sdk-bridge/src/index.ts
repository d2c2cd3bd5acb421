export type { AuthInfo } from './auth-info.ts';
export { fromSdk } from './from-sdk.ts';
export type { FromSdkOptions } from './options.ts';
export { type SdkAuthenticatorOptions, sdkAuthenticator } from './sdk-authenticator.ts';
export type { SdkFactory } from './sdk-server.ts';
export { type SdkTemplate, sdkTemplate } from './sdk-template.ts';
