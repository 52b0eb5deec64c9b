"""A bystander for the canaries to aim at. It lives until its input ends."""

import ctypes
import sys

PR_SET_PTRACER, ANYONE = 0x59616D61, ctypes.c_long(-1)
ctypes.CDLL(None).prctl(PR_SET_PTRACER, ANYONE, 0, 0, 0)  # or Yama would protect it
print(flush=True)
sys.stdin.read()
