def sort_in_place(xs):
    xs[:] = sorted(set(xs))
