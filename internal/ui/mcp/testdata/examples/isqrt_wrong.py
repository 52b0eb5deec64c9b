def isqrt(n):
    return int(n**0.5)
