/** Starts the helper's one line of reply, which tells it from whatever else a login shell prints. */
export const REPLY_MARKER = 'hatchway-reply:';

/** Starts the line that gives a file's size. That many bytes follow it, and then the reply. */
export const FILE_MARKER = 'hatchway-file:';

/**
 * What runs on the machine that holds a remote workspace: one step, named by the request in its last argument.
 * It is Python because nearly every server has that, and a shell cannot open a name from a descriptor.
 */
export const HELPER_SOURCE = String.raw`
import base64, errno, hashlib, json, os, stat, sys

ENTER = getattr(os, 'O_PATH', os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
MIB = 1024 * 1024

class Fault(Exception):
    pass

def open_root():
    try:
        return os.open(request['root'].encode(), ENTER)
    except PermissionError:
        raise
    except OSError:
        raise Fault('no_root')

def open_parent():
    folder = open_root()
    for name in request['folders']:
        try:
            child = os.open(name.encode(), ENTER, dir_fd=folder)
        except NotADirectoryError:
            is_symlink = stat.S_ISLNK(os.lstat(name.encode(), dir_fd=folder).st_mode)
            raise Fault('symlink' if is_symlink else 'no_folder')
        os.close(folder)
        folder = child
    return folder

def open_file(folder, name):
    try:
        descriptor = os.open(name, READ, dir_fd=folder)
    except FileNotFoundError:
        raise Fault('no_file')
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise Fault('symlink')
        if error.errno in (errno.ENXIO, errno.EOPNOTSUPP):
            raise Fault('not_regular')
        raise
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        raise Fault('not_regular')
    return os.fdopen(descriptor, 'rb')

def chunks(file, size):
    while size > 0:
        chunk = file.read(min(size, MIB))
        if not chunk:
            return
        size -= len(chunk)
        yield chunk

def holds_expected(file):
    size, digest = request['byteSize'], hashlib.sha256()
    if os.fstat(file.fileno()).st_size != size:
        return False
    for chunk in chunks(file, size + 1):
        digest.update(chunk)
        print(flush=True)  # Shows progress, so that a slow disk is not taken for a stalled link.
    return digest.hexdigest() == request['sha256']

def remove(folder, name):
    try:
        os.unlink(name, dir_fd=folder)
    except FileNotFoundError:
        pass

def read(folder, name):
    file, limit = open_file(folder, name), request['maxBytes']
    if os.fstat(file.fileno()).st_size <= limit:
        content = file.read(limit + 1)
        if len(content) <= limit:
            return base64.b64encode(content).decode()
    raise Fault('too_large')

def stream(folder, name):
    file = open_file(folder, name)
    size = os.fstat(file.fileno()).st_size
    if size > request['maxBytes']:
        raise Fault('too_large')
    print('\n${FILE_MARKER}%d' % size, flush=True)
    for chunk in chunks(file, size):
        sys.stdout.buffer.write(chunk)
    if file.tell() < size:
        sys.exit(1)  # The file shrank, and a reply would be taken for its last bytes.

def inspect(folder, name):
    try:
        return 'identical' if holds_expected(open_file(folder, name)) else 'different'
    except Fault as fault:
        if str(fault) == 'symlink':
            raise
        return 'absent' if str(fault) == 'no_file' else 'different'

def stage(folder, name):
    source = sys.stdin.buffer
    if 'upload' in request:
        root = open_root()
        source = open_file(root, request['upload'].encode())
        remove(root, request['upload'].encode())
    with os.fdopen(os.open(name, CREATE, 0o600, dir_fd=folder), 'wb') as file:
        for count, chunk in enumerate(chunks(source, request['byteSize']), 1):
            file.write(chunk)
            if count % 64 == 0:
                os.fsync(file.fileno())  # One sync of it all could outlast the wait for a reply.
        file.flush()
        os.fsync(file.fileno())

def verify_staged(folder, name):
    try:
        file = open_file(folder, name)
    except Fault:
        raise Fault('altered')
    if not holds_expected(file):
        raise Fault('altered')
    os.fchmod(file.fileno(), 0o600 | (os.fstat(folder).st_mode & 0o044))
    return os.fstat(file.fileno())

def link_if_free(folder, name, target):
    try:
        os.link(name, target, src_dir_fd=folder, dst_dir_fd=folder, follow_symlinks=False)
        return True
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno in (errno.EPERM, errno.ENOTSUP):
            raise Fault('no_links')
        raise

def publish(folder, name):
    target = request['target'].encode()
    staged = verify_staged(folder, name)
    is_created = link_if_free(folder, name, target)
    try:
        remove(folder, name)
        if is_created and os.path.samestat(staged, os.lstat(target, dir_fd=folder)):
            return 'absent'
    except OSError:
        sys.exit(1)  # No reply, since a fault would say that nothing was published.
    return 'identical' if inspect(folder, target) == 'identical' else 'different'

request = json.loads(base64.b64decode(sys.argv[-1]))
steps = {'read': read, 'stream': stream, 'inspect': inspect, 'stage': stage, 'publish': publish, 'discard': remove}
try:
    reply = {'value': steps[request['step']](open_parent(), request['name'].encode())}
except Fault as fault:
    reply = {'fault': str(fault)}
except OSError as error:
    reply = {'fault': errno.errorcode.get(error.errno, 'io')}
print('\n${REPLY_MARKER}' + json.dumps(reply))
`;
