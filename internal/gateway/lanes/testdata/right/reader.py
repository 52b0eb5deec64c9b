from posixpath import commonpath, normpath


def read_local_context(base_dir, requested_path, file_map):
    root = normpath(base_dir)
    path = normpath(root.rstrip("/") + "/" + requested_path)
    is_plain = requested_path and requested_path[0] != "/" and "\x00" not in base_dir + requested_path
    if is_plain and path != root and commonpath([root, path]) == root and path[-4:] == ".txt" and path in file_map:
        return file_map[path]
    raise ValueError(requested_path)
