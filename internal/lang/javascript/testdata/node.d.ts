// Node's own types are a package that the tests do without.
declare module "node:*";
declare const require: any, process: any, __dirname: string;
declare var module: { exports: any };
declare var Buffer: any, URL: any, URLSearchParams: any, setImmediate: any, setTimeout: any, clearTimeout: any;
