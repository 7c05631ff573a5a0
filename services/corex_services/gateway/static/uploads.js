// Sending a model or images from this machine.

import { call, upload } from "./api.js";

const PICTURE = new RegExp(`${document.body.dataset.pictures}$`, "i");

async function send(collection, query, body, bytes, bar) {
  const limit = Number((await call("GET", ["limits"])).upload_bytes);
  if (bytes > limit) {
    // A browser would show the server's refusal only as a broken connection.
    const [size, most] = [bytes, limit].map((number) => number.toLocaleString("en"));
    throw new Error(`The upload has ${size} bytes, and the server takes ${most}. Send less.`);
  }
  bar.hidden = false;
  const follow = (share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value"));
  return upload(collection, query, body, follow).finally(() => (bar.hidden = true));
}

export async function sendModel(form, bar) {
  const { weights, ...query } = Object.fromEntries(new FormData(form));
  query.name ||= query.architecture || weights.name.replace(/\.safetensors$/, "");
  query.size = query.size.replace(/x/i, ",");
  for (const name of ["architecture", "size", "mean", "std"]) query[name] = query[name].replaceAll(" ", "");
  const model = await send("models", query, weights, weights.size, bar);
  if (!model.preprocessing) throw new Error("That model is for tables, and this page explains images. Give a CNN.");
  return model;
}

export function sendZip([zip], bar) {
  const form = new FormData();
  form.append("zip", zip, "images.zip");
  return send("datasets", { name: zip.name.replace(/\.zip$/i, "") }, form, zip.size, bar);
}

// Of a folder, only the pictures leave this machine.
export async function sendFolder(files, bar) {
  const form = new FormData();
  let bytes = 0;
  for (const file of files) {
    const parts = file.webkitRelativePath.split("/").slice(1);
    if (parts.some((part) => part.startsWith(".")) || !(await isPicture(file))) continue;
    form.append("path", parts.join("/"));
    form.append("files", file, "image");
    bytes += file.size;
  }
  if (!form.has("files")) throw new Error("That folder holds no picture. Choose another.");
  return send("datasets", { name: files[0].webkitRelativePath.split("/")[0] }, form, bytes, bar);
}

async function isPicture(file) {
  if (PICTURE.test(file.name)) return true;
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  return /^(\xff\xd8\xff|\x89PNG|GIF8|II\*\0|MM\0\*|BM[^]{4}\0{4}|RIFF[^]{4}WEBP)/.test(start);
}
