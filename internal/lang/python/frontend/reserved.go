package frontend

// reservedModules are the standard modules and ours. If a project has one of these names, which module an
// import finds depends on what the interpreter has loaded already.
var reservedModules = words(`
	_aix_support _blake2 _bootsubprocess _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr _codecs_tw
	_collections_abc _colorize _compat_pickle _compression _curses_panel _elementtree _frozen_importlib
	_frozen_importlib_external _gdbm _hmac _lsprof _markupbase _md5 _msi _multibytecodec _opcode_metadata _osx_support
	_overlapped _posixshmem _posixsubprocess _py_abc _py_warnings _pydatetime _pydecimal _pyio _pylong _scproxy _sha1
	_sha2 _sha256 _sha3 _sha512 _sitebuiltins _sre _strptime _thread _threading_local _weakrefset _winapi
	abc aifc annotated_types annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop
	base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections
	colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses
	dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler
	fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp
	gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword
	lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt
	multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb
	pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile profiling proofmark pstats
	pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
	runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd
	sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable
	sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token
	tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing typing_extensions unicodedata
	unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp
	zipfile zipimport zlib zoneinfo`)

// standardMethods are the attributes of standard values that may be callable, whatever a project's
// classes use the same names for.
var standardMethods = words(`
	add add_note adjusted append as_integer_ratio as_tuple astimezone bit_count bit_length canonical capitalize
	casefold center clear combine compare compare_signal compare_total compare_total_mag conjugate copy copy_abs
	copy_negate copy_sign count ctime date decode difference difference_update discard dst encode endswith exp
	expandtabs extend find fma format format_map from_bytes from_decimal from_float from_number fromhex fromisocalendar
	fromisoformat fromkeys fromordinal fromtimestamp get hex index insert intersection intersection_update is_canonical
	is_finite is_infinite is_integer is_nan is_normal is_qnan is_signed is_snan is_subnormal is_zero isalnum isalpha
	isascii isdecimal isdigit isdisjoint isidentifier islower isnumeric isocalendar isoformat isoweekday isprintable
	isspace issubset issuperset istitle isupper items join keys limit_denominator ljust ln log10 logb logical_and
	logical_invert logical_or logical_xor lower lstrip maketrans max max_mag min min_mag mro next_minus next_plus
	next_toward normalize now number_class obj partition pop popitem quantize radix remainder_near remove removeprefix
	removesuffix replace reverse rfind rindex rjust rotate rpartition rsplit rstrip same_quantum scaleb setdefault
	shift sort split splitlines sqrt startswith strftime strip strptime swapcase symmetric_difference
	symmetric_difference_update time timestamp timetuple timetz title to_bytes to_eng_string to_integral
	to_integral_exact to_integral_value today toordinal total_seconds translate tzname union update upper
	utcfromtimestamp utcnow utcoffset utctimetuple values weekday with_traceback zfill`)
