"""The page that `stepcheck serve` shows.

server        the socket, and who may talk to it
routes        the pages, and the requests that their script makes
answer_files  reading and saving one answer file; editors cuts its text into one editor for each part
marker        marks and verdicts, worked out away from the event loop
changes       notices a save made in another program
"""
