def median(xs):
    ordered, middle = sorted(xs), len(xs) // 2
    return (ordered[middle] + ordered[~middle]) / 2
