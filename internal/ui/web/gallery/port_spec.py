def time_of_day(minutes: int) -> str:
    hours = minutes // 60 % 24
    return f"{hours:02}:{minutes % 60:02}"
