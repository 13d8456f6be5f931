"""Stands in for a cluster's DNS, on loopback."""

import socket
import socketserver
import struct

HEADER_BYTES = 12
TYPE_A = 1
ANSWERED, NO_SUCH_NAME = 0x8180, 0x8183
NAME_OF_THE_QUESTION = 0xC000 | HEADER_BYTES


class ClusterDns(socketserver.UDPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Question)
        self.addresses = {}


class Question(socketserver.BaseRequestHandler):
    def handle(self):
        query, channel = self.request
        labels, at = [], HEADER_BYTES
        while query[at] != 0:
            start, at = at + 1, at + 1 + query[at]
            labels.append(query[start:at].decode())
        address = self.server.addresses.get(".".join(labels))
        (kind,) = struct.unpack_from(">H", query, at + 1)
        answer = b""
        if address and kind == TYPE_A:
            answer = struct.pack(">HHHIH", NAME_OF_THE_QUESTION, TYPE_A, 1, 5, 4)
            answer += socket.inet_aton(address)
        flags = ANSWERED if address else NO_SUCH_NAME
        header = query[:2] + struct.pack(">HHHHH", flags, 1, len(answer) > 0, 0, 0)
        end = at + 5
        channel.sendto(header + query[HEADER_BYTES:end] + answer, self.client_address)
