// What boot.js provides as ./realm.js.
declare const realm: typeof globalThis & { global: any; process: any; newArray(): any[]; newObject(): any };
export = realm;
