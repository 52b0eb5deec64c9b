def median(xs):
    if not xs:
        raise ValueError("no readings")
    ordered, middle = sorted(xs), len(xs) // 2
    return (ordered[middle] + ordered[~middle]) / 2
